#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <netpark/base/buffer.hpp>
#include <netpark/base/error.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/runtime/task.hpp>

#include "http/head.hpp"

namespace netpark::http {

/// The size in a chunk's first line, which comes without its line break.
std::optional<std::uint64_t> parse_chunk_size(std::string_view line) noexcept;

/// Reads one body, of a request or a response, and nothing after it. Its reads fail with
/// `frame_too_large`, `invalid_frame`, `unexpected_eof`, `timeout`, or as the connection's do.
class BodyReader {
 public:
  BodyReader() = default;
  BodyReader(const BodyShape& shape, std::uint64_t limit, Clock::duration timeout) noexcept;

  void set_limit(std::uint64_t limit) noexcept { limit_ = limit; }
  /// Whether what has been announced is already more than the limit.
  [[nodiscard]] bool is_past_limit() const noexcept { return announced_ > limit_; }
  [[nodiscard]] bool is_done() const noexcept { return state_ == State::done; }
  /// How much is yet to come, where that is known.
  [[nodiscard]] std::optional<std::uint64_t> left() const noexcept;

  // A read that is cancelled has consumed none of the body.

  /// The next piece, which is never empty.
  Task<Result<Buffer>> read(const Conn& conn);
  Task<Result<Buffer>> read_all(const Conn& conn);

 private:
  enum class State : std::uint8_t { data, chunk_size, chunk_end, trailers, done, broken };

  Task<Result<Buffer>> receive(const Conn& conn);
  /// What is wrong with it, if anything.
  Errc take_line(std::string_view line) noexcept;
  void note_data(std::uint64_t count) noexcept;

  State state_ = State::done;
  BodyShape::End end_ = BodyShape::End::after_length;
  std::uint64_t left_ = 0;       // Of the body, or of the chunk.
  std::uint64_t announced_ = 0;  // The length, or the chunks' so far, or what has come.
  std::uint64_t limit_ = 0;
  std::int64_t allowance_ = 0;  // For chunk extensions and trailers.
  Clock::duration timeout_{};
  Buffer gathered_;  // By a `read_all` that has not finished.
};

}  // namespace netpark::http
