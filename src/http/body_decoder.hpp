#pragma once

// Tells a body's data from the lines of its chunks, and finds its end. It needs no socket.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <netpark/base/error.hpp>

#include "http/head.hpp"

namespace netpark::http {

/// It is a small value, so a copy can look ahead.
class BodyDecoder {
 public:
  /// All of a body's chunk extensions and trailers may be this much more than its data.
  static constexpr std::size_t overhead_allowance = std::size_t{64} << 10;

  /// A line, or a run of data. With a `size` of 0, the body has ended, more bytes are needed, or
  /// there is a `fault`: `invalid_frame` or `frame_too_large`.
  struct Step {
    std::size_t size = 0;
    bool is_data = false;
    Errc fault{};
  };

  BodyDecoder() = default;
  BodyDecoder(const BodyShape& shape, std::uint64_t limit) noexcept;

  /// Goes past the first line or run of data in `bytes`.
  Step step(std::string_view bytes) noexcept;
  /// For the end of the stream. False unless that is how this body ends.
  bool end_at_close() noexcept;

  void set_limit(std::uint64_t limit) noexcept { limit_ = limit; }
  /// Whether what has been announced is already more than the limit.
  [[nodiscard]] bool is_past_limit() const noexcept { return announced_ > limit_; }
  [[nodiscard]] bool is_done() const noexcept { return state_ == State::done; }
  /// How much is yet to come, where that is known.
  [[nodiscard]] std::optional<std::uint64_t> left() const noexcept {
    return is_done() || end_ == BodyShape::End::after_length ? std::optional(left_) : std::nullopt;
  }

 private:
  enum class State : std::uint8_t { data, chunk_size, chunk_end, trailer, later_trailer, done };

  Step pass_data(std::size_t available) noexcept;
  Step pass_chunk_end(std::string_view bytes) noexcept;
  Step pass_chunk_size(std::string_view bytes) noexcept;
  Step pass_trailer(std::string_view bytes) noexcept;
  /// Measures a line, and takes what is past its first `free` bytes from the allowance.
  Step pass_line(std::string_view bytes, std::size_t free) noexcept;

  State state_ = State::done;
  BodyShape::End end_ = BodyShape::End::after_length;
  bool may_fold_ = false;
  std::uint32_t allowance_ = 0;  // What is left of it.
  std::uint64_t left_ = 0;       // Of the body, or of the chunk.
  std::uint64_t announced_ = 0;  // The length, or the chunks' so far, or what has come.
  std::uint64_t limit_ = 0;
};

}  // namespace netpark::http
