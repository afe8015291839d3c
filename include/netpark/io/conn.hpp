#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <utility>

#include <netpark/base/address.hpp>
#include <netpark/base/buffer.hpp>
#include <netpark/base/bytes.hpp>
#include <netpark/base/error.hpp>
#include <netpark/io/buffered_operations.hpp>
#include <netpark/io/detail/endpoint_operation.hpp>
#include <netpark/io/framing.hpp>
#include <netpark/io/operations.hpp>
#include <netpark/io/socket_options.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark {

class Conn;

namespace detail {
/// Null for an empty handle.
inline Endpoint* endpoint_of(const Conn& conn) noexcept;
}  // namespace detail

/// The outbox's high-water mark: once it holds this many bytes, queued writes wait.
inline constexpr std::size_t outbox_limit = std::size_t{256} << 10;

/// A two-way stream of bytes, over any transport. Copies of the handle share it, and the last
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

  // Buffered reads. What they receive beyond their need is there for the next read, of any kind.
  // A stream that ends inside what they need is `unexpected_eof`. A failed one has consumed
  // nothing.

  /// The next frame's payload. Fails with `frame_too_large` or `invalid_frame` as soon as that is
  /// plain. A temporary framing is moved in, and a variable is borrowed.
  template <detail::FramingArgument Format>
  ReadFrameOperation<Format> read_frame(Format&& framing) const {
    return {stream_.get(), std::forward<Format>(framing), detail::Cut::payload};
  }

  /// Just that many bytes, however they arrive. Past `largest_frame` it is `frame_too_large`.
  ReadFrameOperation<FixedSize> read_exact(std::size_t size) const {
    return read_frame(FixedSize(size));
  }
  ReadExactIntoOperation read_exact(MutableBytes into) const { return {stream_.get(), into}; }

  /// All up to the next `delimiter`, and that too. Fails with `frame_too_large` if more than
  /// `limit` bytes come before it.
  ReadFrameOperation<Delimited> read_until(std::string_view delimiter,
                                           std::size_t limit = default_frame_limit) const {
    return {stream_.get(), Delimited(delimiter, limit), detail::Cut::whole_frame};
  }

  /// A copy of the next `size` bytes, which stay unread.
  ReadFrameOperation<FixedSize> peek(std::size_t size) const {
    return {stream_.get(), FixedSize(size), detail::Cut::copy_and_leave};
  }

  /// Returns once all the bytes are handed over; they must last until then. An error carries the
  /// count that was. It never raises SIGPIPE.
  WriteOperation write(Bytes bytes) const noexcept { return {stream_.get(), bytes}; }

  /// The same, for several pieces as one write.
  template <detail::RangeOf<Bytes> Pieces>
  WriteOperation write(Pieces&& pieces) const {
    return {stream_.get(), pieces};
  }
  WriteOperation write(std::initializer_list<Bytes> pieces) const {
    return write<std::initializer_list<Bytes>&>(pieces);
  }

  // Queued writes. Each puts a whole message in the outbox, or none of it. The outbox is sent when
  // the worker's turn ends, so what a task writes without waiting shares a system call. They wait
  // only while it is full; if sending fails, later writes give the error.

  /// Borrowed bytes are copied. A `Buffer` that is moved in is not, and must not change again.
  EnqueueOperation enqueue(Bytes bytes) const noexcept { return {stream_.get(), bytes}; }
  EnqueueOperation enqueue(Buffer&& bytes) const noexcept {
    return {stream_.get(), std::move(bytes)};
  }
  template <detail::RangeOf<Bytes> Pieces>
  EnqueueOperation enqueue(Pieces&& pieces) const {
    return {stream_.get(), pieces};
  }
  EnqueueOperation enqueue(std::initializer_list<Bytes> pieces) const {
    return enqueue<std::initializer_list<Bytes>&>(pieces);
  }

  /// Queues the frame around `payload`. Fails with `frame_too_large` or `invalid_frame` for one
  /// that the peer could not read back, such as a line with a line break.
  template <detail::FramingArgument Format>
  WriteFrameOperation<Format> write_frame(Format&& framing, Bytes payload) const {
    return {stream_.get(), std::forward<Format>(framing), payload};
  }
  template <detail::FramingArgument Format>
  WriteFrameOperation<Format> write_frame(Format&& framing, Buffer&& payload) const {
    return {stream_.get(), std::forward<Format>(framing), std::move(payload)};
  }

  /// These never wait: they fail with `outbox_full` if the outbox holds `limit` bytes. They do
  /// not pass a write that waits for room, unless `limit` is above the default.
  Result<void> try_write(Bytes bytes, std::size_t limit = outbox_limit) const {
    return try_write(std::span(&bytes, 1), limit);
  }
  Result<void> try_write(std::span<const Bytes> pieces, std::size_t limit = outbox_limit) const;
  Result<void> try_write_frame(const Framing& framing, Bytes payload,
                               std::size_t limit = outbox_limit) const;

  /// Waits until all earlier writes are handed over, even after `close_write`. Nothing needs it to
  /// be sent.
  WriteOperation flush() const noexcept { return write(Bytes()); }
  /// How many bytes are in the outbox.
  [[nodiscard]] std::size_t queued_bytes() const noexcept;

  /// From that time on, pending and future calls fail with `timeout`. It can be moved, or cleared
  /// with `{}`, and the connection is then as usable as before.
  void set_deadline(Deadline deadline) const noexcept;
  void set_read_deadline(Deadline deadline) const noexcept;
  void set_write_deadline(Deadline deadline) const noexcept;

  /// Ends every wait with `closed`. Bytes that a write accepted are still sent: the outbox gets
  /// 5 seconds for that, which no cancellation cuts short.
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
  friend detail::Endpoint* detail::endpoint_of(const Conn& conn) noexcept;

  detail::EndpointHandle stream_;
};

inline detail::Endpoint* detail::endpoint_of(const Conn& conn) noexcept {
  return conn.stream_.get();
}

}  // namespace netpark
