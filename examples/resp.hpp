#pragma once

// The server's side of RESP, the protocol of Redis, as a `netpark::Framing`.

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <expected>
#include <string_view>

#include <netpark/io/framing.hpp>

namespace example {

/// A command's name and first arguments, as views of its frame.
struct Command {
  void add(std::string_view word) noexcept {
    if (size < words.size()) words[size] = word;
    ++size;
  }

  std::array<std::string_view, 3> words;
  std::size_t size = 0;  ///< It counts those that did not fit too.
};

/// Reads commands: `*2\r\n$3\r\nGET\r\n$1\r\nk\r\n`, or inline and unquoted, `GET k\r\n`. Writes
/// bulk strings.
class Resp final : public netpark::Framing {
 public:
  constexpr explicit Resp(std::size_t most_bytes = netpark::default_frame_limit) noexcept
      : Framing(most_bytes) {}

  /// Its progress is where it stopped, in the low half, and the words still to come, in the high
  /// half. So a command costs linear time however it trickles in.
  [[nodiscard]] Scan scan(std::string_view bytes, std::uint64_t progress) const noexcept override {
    std::size_t position = static_cast<std::uint32_t>(progress);
    std::uint64_t words_left = progress >> 32;
    if (!bytes.starts_with('*')) {
      const std::size_t end = bytes.find('\n', position);
      return end == std::string_view::npos ? Scan::more(bytes.size()) : Scan::frame(0, end, 1);
    }
    if (position == 0) {
      const auto array = read_header(bytes, '*');
      if (!array) return stop(array.error(), 0);
      position = array->size;
      words_left = array->number;
    }
    for (; words_left != 0; --words_left) {
      const std::uint64_t so_far = words_left << 32 | position;
      const auto word = read_header(bytes.substr(position), '$');
      if (!word) return stop(word.error(), so_far);
      position += word->size + word->number + line_end.size();
      if (position > limit()) return Scan::refuse(netpark::Errc::frame_too_large);
      if (position > bytes.size()) return Scan::more(so_far);
      if (!bytes.substr(0, position).ends_with(line_end)) return Scan::refuse();
    }
    return Scan::frame(0, position);
  }

  [[nodiscard]] std::expected<Envelope, netpark::Errc> wrap(
      netpark::Bytes payload) const noexcept override {
    Envelope envelope{.prefix = {'$'}, .suffix = line_end};
    char* const first = reinterpret_cast<char*>(envelope.prefix.data());
    char* const last_digit = first + envelope.prefix.size() - line_end.size();
    char* const end = std::to_chars(first + 1, last_digit, payload.size()).ptr;
    envelope.prefix_size = static_cast<std::uint8_t>(std::ranges::copy(line_end, end).out - first);
    return envelope;
  }

  /// `frame` is one that `scan` has found.
  static Command parse(std::string_view frame) noexcept {
    Command command;
    if (frame.starts_with('*')) {
      frame.remove_prefix(read_header(frame, '*')->size);
      while (const auto word = read_header(frame, '$')) {
        command.add(frame.substr(word->size, word->number));
        frame.remove_prefix(word->size + word->number + line_end.size());
      }
      return command;
    }
    while (!frame.empty()) {
      const std::size_t size = std::min(frame.find_first_of(" \t\r"), frame.size());
      if (size != 0) command.add(frame.substr(0, size));
      frame.remove_prefix(std::max<std::size_t>(size, 1));
    }
    return command;
  }

 private:
  static constexpr std::string_view line_end = "\r\n";

  /// Such as `$12\r\n`.
  struct Header {
    std::size_t size;
    std::size_t number;
  };
  enum class Flaw : std::uint8_t { unfinished, invalid };

  static std::expected<Header, Flaw> read_header(std::string_view bytes, char type) noexcept {
    constexpr std::size_t most_digits = 9;
    if (bytes.empty()) return std::unexpected(Flaw::unfinished);
    std::size_t number = 0;
    std::size_t end = 1;
    for (; end <= most_digits && end < bytes.size() && is_digit(bytes[end]); ++end) {
      number = number * 10 + static_cast<std::size_t>(bytes[end] - '0');
    }
    const std::string_view rest = bytes.substr(end);
    if (bytes[0] != type) return std::unexpected(Flaw::invalid);
    if (end > 1 && rest.starts_with(line_end)) return Header{end + line_end.size(), number};
    return std::unexpected(rest.empty() || rest == "\r" ? Flaw::unfinished : Flaw::invalid);
  }

  static bool is_digit(char byte) noexcept { return byte >= '0' && byte <= '9'; }
  static Scan stop(Flaw flaw, std::uint64_t progress) noexcept {
    return flaw == Flaw::unfinished ? Scan::more(progress) : Scan::refuse();
  }
};

}  // namespace example
