#include <netpark/io/framing.hpp>

#include <functional>
#include <stdexcept>

namespace netpark {
namespace {

constexpr auto npos = std::string_view::npos;

std::size_t locate(std::string_view bytes, std::string_view delimiter, std::size_t from) noexcept {
  return delimiter.size() == 1 ? bytes.find(delimiter.front(), from) : bytes.find(delimiter, from);
}

/// Whether the payload's last bytes, with the delimiter's first, would make a delimiter.
bool runs_into(std::string_view payload, std::string_view delimiter) noexcept {
  for (std::size_t shared = 1; shared < delimiter.size(); ++shared) {
    if (payload.ends_with(delimiter.substr(0, shared)) &&
        delimiter.starts_with(delimiter.substr(shared))) {
      return true;
    }
  }
  return false;
}

std::size_t limit_for(std::size_t width, std::size_t limit) {
  if (!std::has_single_bit(width) || width > 8) {
    throw std::invalid_argument("netpark::LengthPrefixed: the width must be 1, 2, 4 or 8 bytes");
  }
  return width < 4 ? std::min(limit, (std::size_t{1} << (8 * width)) - 1) : limit;
}

}  // namespace

Framing::Scan FixedSize::scan(std::string_view /*bytes*/,
                              std::uint64_t /*progress*/) const noexcept {
  return Scan::frame(0, size_);
}

std::expected<Framing::Envelope, Errc> FixedSize::wrap(Bytes payload) const noexcept {
  if (payload.size() != size_) return std::unexpected(Errc::invalid_frame);
  return {};
}

Framing::Scan Delimited::scan(std::string_view bytes, std::uint64_t progress) const noexcept {
  if (delimiter_.empty()) return Scan::refuse();
  const std::size_t end = locate(bytes, delimiter_, static_cast<std::size_t>(progress));
  if (end != npos) return Scan::frame(0, end, delimiter_.size());
  // The last bytes may be the start of a delimiter.
  const std::size_t payload = bytes.size() - std::min(bytes.size(), delimiter_.size() - 1);
  return payload > limit() ? Scan::refuse(Errc::frame_too_large) : Scan::more(payload);
}

std::expected<Framing::Envelope, Errc> Delimited::wrap(Bytes payload) const noexcept {
  if (locate(payload.view(), delimiter_, 0) != npos || runs_into(payload.view(), delimiter_)) {
    return std::unexpected(Errc::invalid_frame);
  }
  return Envelope{.suffix = delimiter_};
}

std::size_t Delimited::progress_key() const noexcept {
  return std::hash<std::string_view>()(delimiter_);
}

LengthPrefixed::LengthPrefixed(std::size_t width, std::size_t limit, std::endian order)
    : Framing(limit_for(width, limit)),
      width_(static_cast<std::uint8_t>(width)),
      is_big_endian_(order == std::endian::big) {}

Framing::Scan LengthPrefixed::scan(std::string_view bytes,
                                   std::uint64_t /*progress*/) const noexcept {
  if (bytes.size() < width_) return Scan::more();
  std::uint64_t length = 0;
  for (std::size_t place = 0; place < width_; ++place) {
    length =
        length << 8 | static_cast<std::uint8_t>(bytes[is_big_endian_ ? place : width_ - 1 - place]);
  }
  if (length > limit()) return Scan::refuse(Errc::frame_too_large);
  return Scan::frame(width_, static_cast<std::size_t>(length));
}

std::expected<Framing::Envelope, Errc> LengthPrefixed::wrap(Bytes payload) const noexcept {
  Envelope envelope{.prefix_size = width_};
  std::uint64_t length = payload.size();
  for (std::size_t place = 0; place < width_; ++place, length >>= 8) {
    envelope.prefix[is_big_endian_ ? width_ - 1 - place : place] =
        static_cast<std::uint8_t>(length);
  }
  return envelope;
}

}  // namespace netpark
