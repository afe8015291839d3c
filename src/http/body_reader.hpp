#pragma once

#include <cstdint>
#include <optional>

#include <netpark/base/buffer.hpp>
#include <netpark/base/error.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/runtime/task.hpp>

#include "http/body_decoder.hpp"

namespace netpark::http {

/// Reads one body, of a request or a response, and nothing after it. Its reads fail with
/// `frame_too_large`, `invalid_frame`, `unexpected_eof`, `timeout`, or as the connection's do. One
/// that is cancelled has consumed none of the body.
class BodyReader : private BodyDecoder {
 public:
  BodyReader() = default;
  BodyReader(const BodyShape& shape, std::uint64_t limit, Clock::duration timeout) noexcept
      : BodyDecoder(shape, limit), timeout_(timeout) {}

  using BodyDecoder::is_done;
  using BodyDecoder::is_past_limit;
  using BodyDecoder::left;
  using BodyDecoder::set_limit;

  /// The next piece, which is never empty. Small chunks that have come together are one piece.
  Task<Result<Buffer>> read(const Conn& conn);
  Task<Result<Buffer>> read_all(const Conn& conn);
  /// All of it, if that has been received already. Otherwise nothing has happened.
  std::optional<Buffer> take_if_arrived(const Conn& conn);

 private:
  Task<Result<Buffer>> receive(const Conn& conn);
  /// The data in the next bytes of the body, moved together.
  Buffer decode(Buffer bytes) noexcept;

  Clock::duration timeout_{};
  Buffer gathered_;  // By a `read_all` that has not finished.
};

}  // namespace netpark::http
