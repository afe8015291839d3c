#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>

#include <netpark/base/address.hpp>
#include <netpark/base/buffer.hpp>
#include <netpark/base/bytes.hpp>
#include <netpark/base/error.hpp>
#include <netpark/io/detail/endpoint_operation.hpp>
#include <netpark/io/operations.hpp>
#include <netpark/io/socket_options.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark {

/// A two-way stream of bytes, over TCP or in memory. Copies of the handle share it, and the last
/// one closes it; one that is default-made or moved from acts as closed.
///
/// Any task or thread may call any method, at any time. A reader and a writer never hold each
/// other up. Readers queue, and so do writers, whose bytes never interleave.
///
/// Every wait can fail with `closed`, `cancelled` or `timeout`, or with the system's error.
class Conn {
 public:
  Conn() = default;
  explicit Conn(detail::EndpointHandle stream) noexcept : stream_(std::move(stream)) {}

  /// Waits for bytes and returns them in a pooled buffer; holds none while it waits. The end of the
  /// stream is `eof`. A failed read has consumed nothing.
  ReadOperation read() const noexcept { return ReadOperation(stream_.get()); }

  /// The same, into the caller's memory; gives the count, which may be short.
  ReadIntoOperation read(MutableBytes into) const noexcept { return {stream_.get(), into}; }

  /// The same, filling each piece of memory before the next.
  template <detail::RangeOf<MutableBytes> Pieces>
  ReadIntoOperation read(Pieces&& pieces) const {
    return {stream_.get(), pieces};
  }
  ReadIntoOperation read(std::initializer_list<MutableBytes> pieces) const {
    return read<std::initializer_list<MutableBytes>&>(pieces);
  }

  /// Waits until there is a byte to read, and leaves it. Fails where a read would.
  ReadableOperation readable() const noexcept { return ReadableOperation(stream_.get()); }

  /// Returns once all the bytes are handed over; they must last until then. An error carries the
  /// count that was. It never raises SIGPIPE. An empty write only waits for those before it, even
  /// after `close_write`.
  WriteOperation write(Bytes bytes) const noexcept { return {stream_.get(), bytes}; }

  /// The same, for several pieces as one write.
  template <detail::RangeOf<Bytes> Pieces>
  WriteOperation write(Pieces&& pieces) const {
    return {stream_.get(), pieces};
  }
  WriteOperation write(std::initializer_list<Bytes> pieces) const {
    return write<std::initializer_list<Bytes>&>(pieces);
  }

  /// From that time on, pending and future calls fail with `timeout`. It can be moved, or cleared
  /// with `{}`, and the connection is then as usable as before.
  void set_deadline(Deadline deadline) const noexcept;
  void set_read_deadline(Deadline deadline) const noexcept;
  void set_write_deadline(Deadline deadline) const noexcept;

  /// Ends every wait with `closed`. Bytes that a write handed over are still sent.
  void close() const noexcept;
  /// Closes, discards what has not been sent, and resets the connection.
  void abort() const noexcept;
  /// Gives the peer `eof` after the writes that have begun. Reading goes on; later writes fail with
  /// `std::errc::broken_pipe`.
  Result<void> close_write() const;
  /// The polite end: `close_write`, discard input until the peer ends too, wait for pending writes,
  /// and `close`. It closes even if it fails, as it does with `timeout` after `limit`, which
  /// replaces the deadlines.
  Task<Result<void>> finish(Deadline limit = std::chrono::seconds(5)) const;

  [[nodiscard]] Address local_address() const noexcept;
  [[nodiscard]] Address remote_address() const noexcept;

  /// These do nothing on a connection that is not a socket.
  Result<void> set_no_delay(bool enabled) const;
  Result<void> set_keep_alive(const KeepAlive& keep_alive) const;
  Result<void> set_receive_buffer(std::size_t bytes) const;
  Result<void> set_send_buffer(std::size_t bytes) const;

  /// The socket, for options that have no method here; -1 if there is none, or after `close`. Do
  /// not read, write or close it.
  [[nodiscard]] std::intptr_t native_handle() const noexcept;

  /// Whether the two are handles to the same connection.
  friend bool operator==(const Conn&, const Conn&) = default;

 private:
  detail::EndpointHandle stream_;
};

}  // namespace netpark
