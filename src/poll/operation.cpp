#include <netpark/poll/detail/operation.hpp>

namespace netpark::poll {

bool Operation::advance(std::size_t count) noexcept {
  // A server looks at it from another thread, to tell a slow connection from an idle one.
  std::atomic_ref(transferred).store(transferred + count, std::memory_order_relaxed);
  if (kind == Kind::send) {
    target = items<std::byte>().subspan(count).data();
    size -= count;
    return size == 0;
  }
  std::span<Bytes> slices = items<Bytes>();
  for (; !slices.empty() && slices.front().size() <= count; slices = slices.subspan(1)) {
    count -= slices.front().size();
  }
  if (count != 0) {
    slices.front() = std::span(slices.front().data(), slices.front().size()).subspan(count);
  }
  target = slices.data();
  size = slices.size();
  return size == 0;
}

}  // namespace netpark::poll
