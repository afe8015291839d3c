#pragma once

#include <cstdint>
#include <istream>
#include <limits>
#include <optional>
#include <streambuf>
#include <utility>

#include <netpark/base/buffer.hpp>
#include <netpark/base/bytes.hpp>
#include <netpark/base/error.hpp>
#include <netpark/io/conn.hpp>

namespace netpark {

/// The stream buffer of a `ConnStream`, which describes it.
class ConnStreambuf final : public std::streambuf {
 public:
  static constexpr std::uint64_t no_limit = std::numeric_limits<std::uint64_t>::max();

  explicit ConnStreambuf(Conn conn) noexcept : conn_(std::move(conn)) {}
  ConnStreambuf(const ConnStreambuf&) = delete;
  ConnStreambuf& operator=(const ConnStreambuf&) = delete;
  ~ConnStreambuf() override;

  [[nodiscard]] const Conn& conn() const noexcept { return conn_; }
  [[nodiscard]] const std::optional<Error>& error() const noexcept { return error_; }
  void set_read_limit(std::uint64_t bytes) noexcept;

 private:
  int_type underflow() override;
  int_type pbackfail(int_type character) override;
  int_type overflow(int_type character) override;
  std::streamsize xsputn(const char* text, std::streamsize count) override;
  int sync() override;

  bool receive();
  /// Extends the get area over as much of `input_` as the limit allows.
  void expose_input() noexcept;
  /// Writes the put area and then `more`, and gives up the buffer.
  bool send(Bytes more = {});

  Conn conn_;
  Buffer input_;
  Buffer output_;
  std::uint64_t allowance_ = no_limit;  // Bytes that may be read beyond the get area.
  std::optional<char> before_input_;    // For `unget`.
  bool output_is_broken_ = false;
  std::optional<Error> error_;
};

/// A `std::iostream` over a connection, for one fiber or plain thread at a time.
///
/// Output is sent on `flush`, when the buffer is full, before the stream waits for input, and when
/// it is destroyed. It holds no buffer while it waits for input.
///
/// Any failed read looks like the end of the stream, and may be tried again after `clear`. A failed
/// write sets `badbit`, and so does every later one. `error` says why.
class ConnStream final : public std::iostream {
 public:
  explicit ConnStream(Conn conn) : std::iostream(nullptr), buffer_(std::move(conn)) {
    rdbuf(&buffer_);
  }

  [[nodiscard]] const Conn& conn() const noexcept { return buffer_.conn(); }

  /// The latest failure, which is `eof` if the peer just ended its side.
  [[nodiscard]] const std::optional<Error>& error() const noexcept { return buffer_.error(); }

  /// Makes reads fail with `std::errc::message_size` after `bytes` more, until the next call. It
  /// bounds what a peer can feed to a parser that has no limit of its own.
  void set_read_limit(std::uint64_t bytes) noexcept { buffer_.set_read_limit(bytes); }

 private:
  ConnStreambuf buffer_;
};

}  // namespace netpark
