#include <netpark/io/buffered_operations.hpp>

#include <algorithm>
#include <new>
#include <stdexcept>

#include "io/stream.hpp"

namespace netpark {
namespace detail {

bool FrameRead::try_now() noexcept {
  return has_endpoint() && static_cast<Stream&>(endpoint()).try_read_frame(*this);
}

Framing::Scan FrameRead::scan_with(const Framing& framing, Inbox& inbox) const noexcept {
  return inbox.scan(framing, has_scanned_);
}

Result<Buffer> FrameRead::await_resume() {
  if (refusal_ != Errc()) return failure(refusal_);
  if (!succeeded()) return failure();
  return std::move(buffer);
}

bool QueuedWrite::offer() noexcept {
  if (refusal_ != Errc()) return true;
  if (!has_endpoint()) return false;
  auto& stream = static_cast<Stream&>(endpoint());
  if (parcel_ != nullptr) return static_cast<bool>(stream.enqueue(*parcel_, outbox_limit));

  const auto give_up = [this](Errc why) {
    refuse(why);
    return true;
  };
  // Whatever stops it here, the lane makes it wait, or tells why it fails.
  const auto offer_message = [&](const Message& message) {
    if (message.size() <= Stream::largest_copy_under_lock &&
        stream.enqueue(message, outbox_limit)) {
      return true;
    }
    try {
      parcel_ = new Parcel(message, kind == Kind::send ? std::move(buffer) : Buffer());
    } catch (const std::length_error&) {
      return give_up(Errc::frame_too_large);
    } catch (const std::bad_alloc&) {
      return fail(std::errc::not_enough_memory);
    }
    return static_cast<bool>(stream.enqueue(*parcel_, outbox_limit));
  };

  if (kind == Kind::send_slices) return offer_message(Message(items<const Bytes>()));
  const Bytes payload = items<std::byte>();
  const Framing* format = framing();
  return format != nullptr ? with_frame(*format, payload, offer_message, give_up)
                           : offer_message(Message({&payload, 1}));
}

bool QueuedWrite::start() noexcept {
  if (fails_as_cancelled() || offer()) return true;
  if (parcel_ != nullptr) size = parcel_->size();
  return EndpointOperation::start();
}

Result<void> QueuedWrite::await_resume() const {
  return refusal_ != Errc() ? failure(refusal_) : io_outcome();
}

void QueuedWrite::discard_parcel() noexcept { delete parcel_; }

}  // namespace detail

Result<void> ReadExactIntoOperation::await_resume() {
  Result<Buffer> bytes = FrameRead::await_resume();
  if (!bytes) return std::unexpected(std::move(bytes.error()));
  std::ranges::copy(*bytes, into_);
  return {};
}

}  // namespace netpark
