#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <utility>

#include <netpark/base/bytes.hpp>
#include <netpark/base/error.hpp>
#include <netpark/io/framing.hpp>

#include "base/buffer_tail.hpp"
#include "base/copy.hpp"

namespace netpark::detail {

/// Borrowed pieces that are queued together, or not at all.
class Message {
 public:
  explicit Message(std::span<const Bytes> pieces) noexcept : pieces_(pieces) {
    for (const Bytes piece : pieces) size_ += piece.size();
  }

  [[nodiscard]] std::span<const Bytes> pieces() const noexcept { return pieces_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  void copy_to(std::byte* place) const noexcept {
    for (const Bytes piece : pieces_) place = copy_bytes(place, piece.data(), piece.size());
  }

  [[nodiscard]] Buffer copy() const {
    Buffer whole(size_);
    copy_to(whole.data());
    return whole;
  }

  /// Grows a buffer whose block is the caller's to write. The pieces may be views of it.
  void append_to(Buffer& buffer) const {
    constexpr std::size_t least_room = 240;
    if (BufferTail::room(buffer) >= size_) {
      copy_to(buffer.end());
      return BufferTail::extend(buffer, size_);
    }
    const std::size_t total = buffer.size() + size_;
    Buffer grown = BufferTail::with_room(
        std::max(total + std::min(buffer.size(), largest_frame / 2), least_room));
    copy_to(std::copy_n(buffer.data(), buffer.size(), grown.data()));
    BufferTail::extend(grown, total);
    buffer = std::move(grown);
  }

 private:
  std::span<const Bytes> pieces_;
  std::size_t size_ = 0;
};

inline std::array<Bytes, 3> pieces_of(const Framing::Envelope& envelope, Bytes payload) noexcept {
  return {std::span(envelope.prefix).first(envelope.prefix_size), payload, envelope.suffix};
}

/// Gives `use(envelope)` for what goes around `payload`, or else `refuse(why)`.
template <class Use, class Refuse>
auto with_envelope(const Framing& framing, Bytes payload, Use use, Refuse refuse) {
  if (payload.size() > framing.limit()) return refuse(Errc::frame_too_large);
  const auto envelope = framing.wrap(payload);
  if (!envelope) return refuse(envelope.error());
  if (envelope->prefix_size > envelope->prefix.size()) return refuse(Errc::invalid_frame);
  return use(*envelope);
}

}  // namespace netpark::detail
