#include <netpark/io/conn.hpp>

#include <netpark/runtime/cancellation.hpp>

#include "io/socket_options.hpp"
#include "io/stream.hpp"

namespace netpark {
namespace {

using detail::Endpoint;
using detail::Stream;
using detail::stream_of;

template <class Set>
Result<void> set_option(Endpoint* stream, const char* operation, Set set) {
  if (stream == nullptr) return std::unexpected(Error(Errc::closed, operation));
  sys::Outcome<void> done;
  const bool is_open = stream->if_open([&](sys::Handle socket) {
    if (socket != sys::Handle::none) done = set(socket);
  });
  if (is_open && done) return {};
  const std::error_code cause = is_open ? std::make_error_code(done.error()) : Errc::closed;
  return std::unexpected(Error(cause, operation, stream->address()));
}

/// Input comes first, since the peer may not read until its own writes have ended.
Task<Result<void>> drain_and_flush(Conn conn) {
  for (;;) {
    Result<Buffer> chunk = co_await conn.read();
    if (chunk) continue;
    if (chunk.error() == Errc::eof) break;
    co_return std::unexpected(std::move(chunk.error()));
  }
  co_return co_await conn.flush();
}

Task<Result<void>> finish_within(Conn conn, Deadline limit) {
  conn.set_deadline({});
  Result<void> finished = conn.close_write();
  if (finished) finished = co_await with_deadline(limit, drain_and_flush(conn));
  conn.close();
  co_return finished;
}

Result<void> try_enqueue(Stream* stream, const detail::Message& message, std::size_t limit) {
  if (stream == nullptr) return std::unexpected(Error(Errc::closed, "write"));
  const Stream::Queued queued = stream->enqueue(message, limit);
  if (queued) return {};
  const std::error_code cause =
      queued.refusal != Errc() ? queued.refusal : stream->explain(queued.error);
  return std::unexpected(Error(cause, "write", stream->address()));
}

}  // namespace

Result<void> Conn::try_write(std::span<const Bytes> pieces, std::size_t limit) const {
  return try_enqueue(stream_of(*this), detail::Message(pieces), limit);
}

Result<void> Conn::try_write_frame(const Framing& framing, Bytes payload, std::size_t limit) const {
  return detail::with_envelope(
      framing, payload,
      [&](const Framing::Envelope& envelope) {
        return try_write(detail::pieces_of(envelope, payload), limit);
      },
      [this](Errc why) {
        return Result<void>(std::unexpected(Error(why, "write", remote_address())));
      });
}

std::size_t Conn::queued_bytes() const noexcept {
  Stream* stream = stream_of(*this);
  return stream != nullptr ? stream->queued_bytes() : 0;
}

void Conn::set_deadline(Deadline deadline) const noexcept {
  set_read_deadline(deadline);
  set_write_deadline(deadline);
}

void Conn::set_read_deadline(Deadline deadline) const noexcept {
  if (Endpoint* stream = stream_.get()) stream->set_deadline(poll::inbound, deadline.time());
}

void Conn::set_write_deadline(Deadline deadline) const noexcept {
  if (Endpoint* stream = stream_.get()) stream->set_deadline(poll::outbound, deadline.time());
}

void Conn::close() const noexcept {
  if (Stream* stream = stream_of(*this)) stream->close_for_handle(Endpoint::Closing::gracefully);
}

void Conn::abort() const noexcept {
  if (Stream* stream = stream_of(*this)) stream->close_for_handle(Endpoint::Closing::by_reset);
}

Result<void> Conn::close_write() const {
  if (stream_.get() != nullptr && stream_.get()->close_write()) return {};
  return std::unexpected(Error(Errc::closed, "close_write", remote_address()));
}

Task<Result<void>> Conn::finish(Deadline limit) const { return finish_within(*this, limit); }

Address Conn::local_address() const noexcept {
  Stream* stream = stream_of(*this);
  return stream != nullptr ? stream->local_address() : Address();
}

Address Conn::remote_address() const noexcept {
  return stream_.get() != nullptr ? stream_.get()->address() : Address();
}

Result<void> Conn::set_no_delay(bool enabled) const {
  return set_option(stream_.get(), "set_no_delay", [enabled](sys::Handle socket) {
    return sys::set_option(socket, sys::Option::no_delay, enabled ? 1 : 0);
  });
}

Result<void> Conn::set_keep_alive(const KeepAlive& keep_alive) const {
  return set_option(stream_.get(), "set_keep_alive", [&keep_alive](sys::Handle socket) {
    return detail::set_keep_alive(socket, keep_alive);
  });
}

Result<void> Conn::set_receive_buffer(std::size_t bytes) const {
  return set_option(stream_.get(), "set_receive_buffer", [bytes](sys::Handle socket) {
    return detail::set_buffer_size(socket, sys::Option::receive_buffer, bytes);
  });
}

Result<void> Conn::set_send_buffer(std::size_t bytes) const {
  return set_option(stream_.get(), "set_send_buffer", [bytes](sys::Handle socket) {
    return detail::set_buffer_size(socket, sys::Option::send_buffer, bytes);
  });
}

std::intptr_t Conn::native_handle() const noexcept {
  return stream_.get() != nullptr ? stream_.get()->native_handle() : -1;
}

}  // namespace netpark
