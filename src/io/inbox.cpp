#include "io/inbox.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "base/buffer_tail.hpp"
#include "io/message.hpp"

namespace netpark::detail {
namespace {

using Kind = poll::Operation::Kind;
using Scan = Framing::Scan;

/// The most that a framing may put around a payload.
constexpr std::size_t largest_envelope = 4096;
/// A frame that is kept pins at most this many times its size, and so does an unfinished one.
constexpr std::size_t most_overhang = 16;
/// Once so much of a frame is here, and so much is missing, the rest is received in place.
constexpr std::size_t smallest_receive_in_place = 4000;
constexpr std::size_t growth = 8;

}  // namespace

std::uint64_t Inbox::progress_for(const Framing& framing, bool again) const noexcept {
  return again || (progress_key_ != 0 && progress_key_ == framing.progress_key()) ? progress_ : 0;
}

void Inbox::judge(Scan& found, const Framing& framing) noexcept {
  progress_ = found.progress;
  if (progress_ != 0) progress_key_ = framing.progress_key();

  const bool is_too_large =
      found.is_frame
          ? found.payload > framing.limit() ||
                std::max(found.prefix, found.suffix) > largest_envelope
          : found.refusal == Errc() && bytes_.size() > framing.limit() + largest_envelope;
  if (is_too_large) found = Scan::refuse(Errc::frame_too_large);
}

bool Inbox::try_cut_slowly(const Scan& frame, Cut how, Buffer& into) noexcept {
  try {
    into = cut(frame, how);
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

Buffer Inbox::cut(const Scan& frame, Cut how) {
  if (how == Cut::payload) return take(frame.prefix, frame.payload, frame.size());
  if (how == Cut::whole_frame) return take(0, frame.size(), frame.size());
  progress_ = 0;
  return Buffer::copy_of(bytes_.view().substr(0, frame.size()));
}

Buffer Inbox::take(std::size_t offset, std::size_t size, std::size_t consumed) {
  const bool is_last = consumed == bytes_.size();
  const bool is_view =
      size * most_overhang >= bytes_.capacity() && (is_last || size >= smallest_view);
  Buffer taken;
  if (!is_view) {
    taken = Buffer::copy_of(std::span(bytes_.data() + offset, size));
  } else {
    taken = is_last ? std::move(bytes_) : bytes_;
    taken.remove_prefix(offset);
    taken.remove_suffix(taken.size() - size);
  }
  consume(is_last ? bytes_.size() : consumed);
  return taken;
}

std::size_t Inbox::copy_into(MutableBytes into) noexcept {
  const std::size_t count = std::min(into.size(), bytes_.size());
  std::copy_n(bytes_.data(), count, into.data());
  consume(count);
  return count;
}

void Inbox::serve(poll::Operation& receive) {
  if (receive.kind == Kind::receive_pooled) {
    bytes_.shrink_to(bytes_.size());
    receive.buffer = std::move(bytes_);
    receive.transferred = receive.buffer.size();
  } else if (receive.kind == Kind::receive) {
    receive.transferred = copy_into(receive.items<std::byte>());
  } else if (receive.kind == Kind::receive_slices) {
    for (const MutableBytes piece : receive.items<MutableBytes>()) {
      receive.transferred += copy_into(piece);
    }
  }
}

void Inbox::prepare(poll::Operation& receive, const Scan& scan) {
  const std::size_t held = bytes_.size();
  const std::size_t missing = scan.is_frame ? scan.size() - held : 0;
  if (std::min(held, missing) < smallest_receive_in_place) {
    if (held * most_overhang < bytes_.capacity()) BufferTail::move_to_block_of(bytes_, held);
    receive.kind = Kind::receive_pooled;
    return;
  }
  if (BufferTail::room(bytes_) < smallest_receive_in_place) {
    BufferTail::move_to_block_of(bytes_, std::min(held * growth, scan.size()));
  }
  receive.kind = Kind::receive;
  receive.target = bytes_.end();
  receive.size = BufferTail::room(bytes_);
}

void Inbox::keep(poll::Operation& receive) {
  if (receive.kind == Kind::receive) return BufferTail::extend(bytes_, receive.transferred);
  if (bytes_.empty()) {
    bytes_ = std::move(receive.buffer);
    return;
  }
  const Bytes received = receive.buffer;
  Message({&received, 1}).append_to(bytes_);
  receive.buffer = {};
}

}  // namespace netpark::detail
