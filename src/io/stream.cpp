#include "io/stream.hpp"

#include <new>
#include <utility>

namespace netpark::detail {

Address Stream::local_address_of(sys::Handle open_socket) const noexcept {
  // Both ends of a transport that is not a socket have the same name.
  if (open_socket == sys::Handle::none) return remote_;
  return sys::local_address(open_socket).value_or(Address());
}

Address Stream::local_address() noexcept {
  Address local;
  if (if_open([&](sys::Handle socket) { local = local_address_of(socket); })) return local;
  return annex_ && annex_->local_at_close_ ? annex_->local_at_close_->address : Address();
}

void Stream::close_for_handle(Closing how) noexcept {
  if_open([this](sys::Handle socket) {
    try {
      if (!annex_) annex_ = std::make_unique<Annex>();
      annex_->local_at_close_ = std::make_unique<Annex::KeptAddress>();
      annex_->local_at_close_->address = local_address_of(socket);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it closes all the same.
    }
  });
  close(how);
}

bool Stream::adopt(std::unique_ptr<Annex> annex) noexcept {
  const Locked lock(lock_);
  if (annex_ || !is_open_locked()) return false;
  annex_ = std::move(annex);
  return true;
}

std::uint32_t Stream::progress() noexcept {
  const Locked lock(lock_);
  if (has_moved_bytes_.exchange(false, std::memory_order_relaxed)) ++progress_rounds_;
  auto* write = static_cast<Operation*>(lane_locked(poll::outbound).front());
  const std::size_t written = write != nullptr ? write->sent_so_far() : 0;
  // The rounds take the top byte. A prime keeps round counts of bytes apart in the rest.
  constexpr std::uint32_t prime_below_top_byte = 0xFFFFFD;
  return (std::uint32_t{progress_rounds_} << 24) +
         static_cast<std::uint32_t>(written % prime_below_top_byte);
}

bool Stream::begin(Operation& operation) noexcept {
  return operation.waits_for() == WaitKind::read ? begin_read(operation) : begin_write(operation);
}

bool Stream::is_over(Operation& operation) noexcept {
  if (operation.transferred != 0) has_moved_bytes_.store(true, std::memory_order_relaxed);
  return operation.waits_for() == WaitKind::read ? is_read_over(operation)
                                                 : is_write_over(operation);
}

}  // namespace netpark::detail
