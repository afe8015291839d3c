#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include <netpark/base/bytes.hpp>
#include <netpark/base/error.hpp>
#include <netpark/io/framing.hpp>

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
    for (const Bytes piece : pieces_) place = std::copy_n(piece.data(), piece.size(), place);
  }

 private:
  std::span<const Bytes> pieces_;
  std::size_t size_ = 0;
};

/// Gives `use(message)` for the frame around `payload`, or else `refuse(why)`.
template <class Use, class Refuse>
auto with_frame(const Framing& framing, Bytes payload, Use use, Refuse refuse) {
  if (payload.size() > framing.limit()) return refuse(Errc::frame_too_large);
  const auto envelope = framing.wrap(payload);
  if (!envelope) return refuse(envelope.error());
  const std::array<Bytes, 3> pieces = {std::span(envelope->prefix).first(envelope->prefix_size),
                                       payload, envelope->suffix};
  return use(Message(pieces));
}

}  // namespace netpark::detail
