#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <system_error>

#include <netpark/base/address.hpp>
#include <netpark/io/buffered_operations.hpp>
#include <netpark/io/conn.hpp>

#include "io/endpoint.hpp"
#include "io/inbox.hpp"
#include "io/outbox.hpp"

namespace netpark::detail {

/// What only some connections have, and which then lasts as long as they do. A protocol may derive
/// its state from it, so that its handles and operations need no count of their own.
class Annex : public pool::Allocated {
 public:
  Annex() = default;
  Annex(const Annex&) = delete;
  Annex& operator=(const Annex&) = delete;
  virtual ~Annex() = default;

 private:
  friend class Stream;

  struct KeptAddress : pool::Allocated {
    Address address;
  };

  std::unique_ptr<KeptAddress> local_at_close_;
};

/// What a `Conn` is a handle to. It buffers, and a transport moves its bytes.
///
/// Its reading half is in stream_reading.cpp, and its writing half in stream_writing.cpp.
class Stream : public Endpoint {
 public:
  /// The outcome of adding to the outbox. With neither cause, it has worked.
  struct Queued {
    explicit operator bool() const noexcept { return refusal == Errc() && error == std::errc(); }

    Errc refusal{};
    std::errc error{};
  };

  /// What a broadcast does about a member whose backlog is past its limit.
  enum class Overflow : std::uint8_t { refuse, drop_enough, drop_all };

  struct Shared {
    Queued queued;
    std::size_t dropped = 0;
    Outbox* to_start = nullptr;  // The caller must defer it.
  };

  [[nodiscard]] const Address& address() const noexcept final { return remote_; }
  /// It is asked of the socket, which spares every connection the room for it.
  [[nodiscard]] Address local_address() noexcept;
  /// `close`, for a handle that may still be asked for the local address afterwards.
  void close_for_handle(Closing how) noexcept;
  [[nodiscard]] std::error_code explain_close() noexcept override;
  /// Differs from its last value if bytes have moved since, either way.
  [[nodiscard]] virtual std::uint32_t progress() noexcept;

  /// Whether its bytes are those of its socket, and its `transfer` takes custom operations.
  [[nodiscard]] virtual bool is_plain_socket() const noexcept { return false; }
  /// For the holder of a `WriteTurn` that has sent bytes on the socket itself.
  void note_sent() noexcept {
    has_written_ = true;
    has_moved_bytes_.store(true, std::memory_order_relaxed);
  }

  /// For the first of the write lane, which has sent only part of its bytes. If a close has done
  /// that, nothing more is sent: the peer would take it for the rest.
  void note_cut_write() noexcept;

  /// False if it has one already, or is closed.
  bool adopt(std::unique_ptr<Annex> annex) noexcept;
  /// The one that it has adopted.
  [[nodiscard]] Annex& annex() const noexcept { return *annex_; }

  /// For a reader that has no rival.
  [[nodiscard]] bool has_buffered_input() const noexcept { return inbox_ != nullptr; }
  /// Gives `take(inbox)`, under the lock, if there is buffered input and a read may have it now.
  template <class Take>
  [[gnu::always_inline]] bool try_inbox(Take take) noexcept {
    LeasedLock::Guard lock(lock_);
    if (!lane_locked(poll::inbound).empty() || !inbox_) return false;
    if (refusal_locked(poll::inbound) != Errc() || !take(*inbox_)) return false;
    if (inbox_->empty()) [[unlikely]]
      drop_inbox_if_empty();
    lock.ask_for_lease();
    return true;
  }

  /// The short way for all but the first of a turn's small messages: `fill(place)` writes `size`
  /// bytes. If it is false, nothing has happened, and `enqueue` decides.
  template <class Fill>
  [[gnu::always_inline]] bool try_append(std::size_t size, Fill fill) noexcept {
    LeasedLock::Guard lock(lock_);
    const WaitQueue& lane = lane_locked(poll::outbound);
    Outbox* outbox = Outbox::from(lane.front());
    // An outbox that has failed, or takes no more, has no room.
    if (outbox == nullptr || lane.after(*outbox) != nullptr || !is_writing_locked() ||
        size >= outbox->contents.room() || size > largest_copy_under_lock ||
        outbox->contents.size() >= outbox_limit || refusal_locked(poll::outbound) != Errc()) {
      return false;
    }
    fill(outbox->contents.extend(size));
    lock.ask_for_lease();
    return true;
  }
  [[gnu::always_inline]] bool try_append(const Framing::Envelope& envelope,
                                         Bytes payload) noexcept {
    // `with_envelope` has checked it, which GCC cannot see.
    const auto prefix_size = std::min<std::size_t>(envelope.prefix_size, envelope.prefix.size());
    const std::size_t size = prefix_size + payload.size() + envelope.suffix.size();
    return try_append(size, [&](std::byte* place) __attribute__((always_inline)) {
      place = copy_bytes(place, envelope.prefix.data(), prefix_size);
      place = copy_bytes(place, payload.data(), payload.size());
      copy_bytes(place, envelope.suffix.data(), envelope.suffix.size());
    });
  }

  /// Each queues all or nothing, unless the outbox holds `limit` bytes, and never waits.
  Queued enqueue(const Message& message, std::size_t limit) noexcept;
  Queued enqueue(Parcel& parcel, std::size_t limit) noexcept;
  /// Queues a small message whatever the limit and the deadline. If it `is_last`, later writes fail
  /// as after `close_write`, though the peer sees no end yet.
  Queued enqueue_urgently(const Message& message, bool is_last) noexcept;
  /// It ignores the deadline, and counts against `limit` only what waits behind the first buffer.
  Shared share(const Buffer& message, Parcel::Source source, std::size_t limit,
               Overflow overflow) noexcept;
  [[nodiscard]] std::size_t queued_bytes() noexcept;
  /// What must be sent before a write that waits for room can go on; 0 once it has. Unlike
  /// `progress`, it does not change with what the peer sends.
  [[nodiscard]] std::size_t bytes_ahead_of(const QueuedWrite& write) noexcept;

  /// A larger message is copied before the lock is taken, or not at all.
  static constexpr std::size_t largest_copy_under_lock = std::size_t{4} * 1024;

 protected:
  explicit Stream(const Address& remote) noexcept : remote_(remote) {}

  /// `begin`, for an operation that has something to move.
  virtual bool transfer(Operation& operation) noexcept = 0;
  /// `begin`, for an empty write: a transport that holds bytes back waits for them here.
  virtual bool flush(Operation& /*barrier*/) noexcept { return true; }

  /// For `release`.
  [[nodiscard]] bool has_written() const noexcept { return has_written_; }
  [[nodiscard]] bool has_seen_end() const noexcept { return has_seen_end_; }

 private:
  /// An error that stays. A byte holds every `std::errc`.
  class LastingError {
   public:
    explicit operator bool() const noexcept { return value_ != 0; }
    [[nodiscard]] std::errc get() const noexcept { return static_cast<std::errc>(value_); }
    void set(std::errc error) noexcept { value_ = static_cast<std::uint8_t>(error); }

   private:
    std::uint8_t value_ = 0;
  };

  [[nodiscard]] Address local_address_of(sys::Handle open_socket) const noexcept;
  bool begin(Operation& operation) noexcept final;
  bool is_over(Operation& operation) noexcept final;

  bool begin_read(Operation& read) noexcept;
  bool is_read_over(Operation& read) noexcept;
  bool begin_frame(FrameRead& read) noexcept;
  bool receive_more(FrameRead& read, Inbox& inbox, const Framing::Scan& scan);
  bool is_frame_over(FrameRead& read) noexcept;
  bool was_reset_under_outbox() noexcept;
  void note_outcome(Operation& read, bool may_go_unseen) noexcept;
  void drop_inbox_if_empty() noexcept;

  bool begin_write(Operation& write) noexcept;
  bool is_write_over(Operation& write) noexcept;
  void note_failed_outbox(std::errc error) noexcept;
  bool admit(QueuedWrite& write) noexcept;
  [[nodiscard]] Queued check_writable_locked() const noexcept;
  [[nodiscard]] std::size_t backlog_locked() noexcept;
  [[nodiscard]] bool is_full_locked(std::size_t limit) noexcept;
  template <class Fill>
  Queued enqueue_with(std::size_t limit, Fill fill) noexcept;
  template <class Fill>
  Outbox* fill_outbox_locked(Fill fill);

  // The first operation of the read lane's; while there is none, `lock_` guards them.
  LastingError read_error_;  // The system reports an error once, even to a peek.
  bool has_seen_end_ = false;
  // The first operation of the write lane's.
  LastingError write_error_;  // Of an outbox, which has nobody to tell. Written under `lock_`.
  bool has_written_ = false;
  std::atomic<bool> has_moved_bytes_{false};
  std::uint8_t progress_rounds_ = 0;

  Address remote_;
  std::unique_ptr<Inbox> inbox_;  // The read lane's too. Null while it would be empty.
  std::unique_ptr<Annex> annex_;
};

/// Null for an empty handle.
inline Stream* stream_of(const Conn& conn) noexcept {
  return static_cast<Stream*>(endpoint_of(conn));
}

}  // namespace netpark::detail
