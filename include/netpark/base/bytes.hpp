#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>

namespace netpark {
namespace detail {

/// A contiguous range of one-byte items, such as a string, or a vector or span of bytes.
template <class Range>
concept ByteRange = requires(Range& range) {
  std::span(range);
  requires sizeof(*std::data(range)) == 1;
};

template <class Range>
concept WritableByteRange =
    ByteRange<Range> && requires(Range& range) { std::as_writable_bytes(std::span(range)); };

}  // namespace detail

/// A view of bytes to send. Strings, `Buffer`s, and arrays, vectors and spans of `char`,
/// `unsigned char` or `std::byte` convert to it. An array of `const char` is a string literal,
/// and loses its final zero.
class Bytes {
 public:
  Bytes() = default;
  template <class Range>
    requires detail::ByteRange<const Range>
  Bytes(const Range& range) noexcept : bytes_(std::as_bytes(std::span(range))) {}
  template <std::size_t size>
  Bytes(char (&array)[size]) noexcept : Bytes(std::span(array)) {}
  template <std::size_t size>
  Bytes(const char (&literal)[size]) noexcept
      : Bytes(std::span(literal, literal[size - 1] == '\0' ? size - 1 : size)) {}
  template <class Text>
    requires std::is_same_v<Text, const char*>
  Bytes(const Text& text) noexcept : Bytes(std::string_view(text)) {}

  [[nodiscard]] const std::byte* data() const noexcept { return bytes_.data(); }
  [[nodiscard]] std::size_t size() const noexcept { return bytes_.size(); }
  [[nodiscard]] std::string_view view() const noexcept {
    return {reinterpret_cast<const char*>(bytes_.data()), bytes_.size()};
  }

 private:
  std::span<const std::byte> bytes_;
};

/// A view of memory to read into. Strings, and arrays, vectors and spans of bytes convert to it.
class MutableBytes {
 public:
  MutableBytes() = default;
  template <detail::WritableByteRange Range>
  MutableBytes(Range& range) noexcept : bytes_(std::as_writable_bytes(std::span(range))) {}
  template <class Byte, std::size_t extent>
    requires detail::WritableByteRange<std::span<Byte, extent>>
  MutableBytes(std::span<Byte, extent> bytes) noexcept : bytes_(std::as_writable_bytes(bytes)) {}

  [[nodiscard]] std::byte* data() const noexcept { return bytes_.data(); }
  [[nodiscard]] std::size_t size() const noexcept { return bytes_.size(); }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace netpark
