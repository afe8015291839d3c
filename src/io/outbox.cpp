#include "io/outbox.hpp"

#include <new>

namespace netpark::detail {

bool Outbox::prepare_send() noexcept {
  contents.consume(status == Status::succeeded ? transferred : contents.size());
  transferred = 0;
  is_open_ = !contents.empty();
  if (!is_open_) return false;

  // Those that are lent can no longer give way to newer ones, so they are few.
  constexpr std::size_t most_buffers = 64;
  const bool is_single = contents.first_buffer_size() == contents.size();
  if (!is_single && buffer.empty()) {
    try {
      buffer = Buffer(most_buffers * sizeof(Bytes));
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it sends one at a time.
    }
  }
  if (is_single || buffer.empty()) {
    Bytes only;
    contents.lend({&only, 1});
    reuse(Kind::send, only.data(), only.size());
  } else {
    auto* views = reinterpret_cast<Bytes*>(buffer.data());
    reuse(Kind::send_slices, views, contents.lend({views, most_buffers}));
  }
  return true;
}

}  // namespace netpark::detail
