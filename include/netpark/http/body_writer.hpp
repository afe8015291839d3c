#pragma once

#include <cstdint>
#include <optional>

#include <netpark/base/bytes.hpp>
#include <netpark/base/error.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/io/file.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/runtime/detail/task_record.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark::http {

/// Sends a body piece by piece. Each piece goes out without a flush, and a write waits while the
/// peer is behind. One task at a time uses it; after a failure, every write fails.
class BodyWriter {
 public:
  /// With no `length`, the body goes in chunks, or else is ended by the close.
  BodyWriter(const Conn& conn, std::optional<std::uint64_t> length, bool may_chunk,
             Clock::duration timeout) noexcept
      : conn_(conn), left_(length), is_chunked_(!length && may_chunk), timeout_(timeout) {}
  BodyWriter(const BodyWriter&) = delete;
  BodyWriter& operator=(const BodyWriter&) = delete;
  ~BodyWriter() = default;

  /// Fails with `frame_too_large` past the length that was announced, with `timeout` once the peer
  /// has taken nothing for the write timeout, or as `Conn::write` does.
  Task<Result<void>> write(Bytes bytes);
  /// The same, without a copy where the system allows.
  Task<Result<void>> write(File file, std::uint64_t offset, std::uint64_t count);

  // For whoever made it.

  /// From now on, a failure to send also cancels the calling task.
  void cancel_caller_on_failure() noexcept;
  /// Fails with `unexpected_eof` short of the length that was announced.
  Result<void> finish();

 private:
  Result<void> account_for(std::uint64_t count);
  Result<void> note_sent(Result<void> outcome);

  const Conn& conn_;
  std::optional<std::uint64_t> left_;
  bool is_chunked_;
  Clock::duration timeout_;
  std::optional<Error> failure_;
  netpark::detail::TaskRecord* to_cancel_ = nullptr;
};

}  // namespace netpark::http
