#pragma once

// What `Conn`'s buffered reads and queued writes return. Await them; there is no need to name them.
//
// Most finish at once, out of the inbox or into the outbox. So they take no count of their own on
// the connection until they have to wait, or are moved: the `Conn` must last until then.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <netpark/base/buffer.hpp>
#include <netpark/base/bytes.hpp>
#include <netpark/base/error.hpp>
#include <netpark/io/detail/endpoint_operation.hpp>
#include <netpark/io/framing.hpp>
#include <netpark/io/operations.hpp>

namespace netpark {
namespace detail {

class Inbox;
class Message;
class Parcel;
class Stream;

template <class T>
concept FramingArgument = std::derived_from<std::remove_cvref_t<T>, Framing>;

/// What a read makes of the frame that it has found.
enum class Cut : std::uint8_t { payload, whole_frame, copy_and_leave };

/// A read that goes through the connection's inbox.
class FrameRead : public EndpointOperation {
 public:
  static constexpr bool selectable = true;

  Result<Buffer> await_resume() {
    if (refusal_ != Errc() || !succeeded()) [[unlikely]]
      return failure_or_refusal();
    return FreshBuffer::take(buffer);
  }

 protected:
  FrameRead(Endpoint* from, Cut cut) noexcept
      : EndpointOperation(Role::frame_read, from, WaitKind::read, Kind::peek), cut_(cut) {}
  FrameRead(FrameRead&&) noexcept = default;
  ~FrameRead() = default;

  /// For `await_ready`, given what `try_now` has said.
  bool is_ready(bool has_finished) noexcept {
    if (!has_finished) keep_endpoint();
    return has_finished;
  }
  /// `try_now` and `scan`, for a read that has only a framing.
  bool try_now_with(const Framing& framing) noexcept;
  Framing::Scan scan_with(const Framing& framing, Inbox& inbox) const noexcept;
  [[nodiscard]] Errc refusal() const noexcept { return refusal_; }

 private:
  friend class Stream;

  /// It gives the whole `Result`, since a temporary would take room in every awaiting frame.
  [[nodiscard]] Result<Buffer> failure_or_refusal() const;

  // For the first of the read lane, which has the inbox to itself, and holds no lock.

  virtual Framing::Scan scan(Inbox& inbox) noexcept = 0;
  /// Whether the frame that `scan` has found ends the read. If not, it is one that the protocol
  /// deals with by itself.
  [[nodiscard]] virtual bool is_last() const noexcept { return true; }
  /// The frame is in `buffer`.
  virtual void take() noexcept {}

  Cut cut_;
  Errc refusal_{};
  bool has_scanned_ : 1 = false;
  bool is_pausing_ : 1 = false;
};

/// A write that goes through the connection's outbox. It waits in the lane only if that is full.
class QueuedWrite : public EndpointOperation {
 public:
  bool start() noexcept override;
  Result<void> await_resume() const {
    if (is_refused() || !succeeded()) [[unlikely]]
      return failure_or_refusal();
    return {};
  }

 protected:
  QueuedWrite(Endpoint* to, Bytes bytes) noexcept
      : EndpointOperation(Role::queued_write, to, WaitKind::write, Kind::send, bytes.data(),
                          bytes.size()) {}
  QueuedWrite(Endpoint* to, Buffer&& owned) noexcept : QueuedWrite(to, Bytes(owned)) {
    buffer = std::move(owned);
  }
  QueuedWrite(QueuedWrite&& other) noexcept
      : EndpointOperation(static_cast<EndpointOperation&&>(other)), refusal_(other.refusal_) {}
  ~QueuedWrite() {
    if (parcel_ != nullptr) discard_parcel();
  }

  /// For `await_ready`.
  bool is_ready(const Framing* framing) noexcept {
    if (may_skip_waiting() && offer(framing)) return true;
    keep_endpoint();
    return false;
  }
  [[nodiscard]] bool is_refused() const noexcept { return refusal_ != Errc(); }
  /// Before the start: makes it fail.
  void refuse(Errc why) noexcept { refusal_ = why; }
  [[nodiscard]] Result<void> failure_or_refusal() const;

 private:
  friend class Stream;

  [[nodiscard]] virtual const Framing* framing() const noexcept { return nullptr; }
  /// True if it has finished. Otherwise the message is now in `parcel_`.
  bool offer(const Framing* framing) noexcept;
  bool offer_message(const Message& message) noexcept;
  void discard_parcel() noexcept;

  Parcel* parcel_ = nullptr;
  Errc refusal_{};
};

}  // namespace detail

/// `Held` is a framing, or a reference to one.
template <class Held>
class [[nodiscard("co_await it")]] ReadFrameOperation : public detail::FrameRead {
 public:
  ReadFrameOperation(detail::Endpoint* from, Held&& framing, detail::Cut cut)
      : FrameRead(from, cut), framing_(std::forward<Held>(framing)) {}

  bool await_ready() noexcept { return is_ready(may_skip_waiting() && try_now()); }
  bool try_now() noexcept final { return try_now_with(framing_); }

 private:
  Framing::Scan scan(detail::Inbox& inbox) noexcept final { return scan_with(framing_, inbox); }

  Held framing_;
};

class [[nodiscard("co_await it")]] ReadExactIntoOperation final
    : public ReadFrameOperation<FixedSize> {
 public:
  ReadExactIntoOperation(detail::Endpoint* from, MutableBytes into)
      : ReadFrameOperation(from, FixedSize(into.size()), detail::Cut::payload),
        into_(into.data()) {}

  Result<void> await_resume();

 private:
  std::byte* into_;
};

class [[nodiscard("co_await it")]] EnqueueOperation final : public detail::QueuedWrite {
 public:
  EnqueueOperation(detail::Endpoint* to, Bytes bytes) noexcept : QueuedWrite(to, bytes) {}
  EnqueueOperation(detail::Endpoint* to, Buffer&& bytes) noexcept
      : QueuedWrite(to, std::move(bytes)) {}
  template <detail::RangeOf<Bytes> Pieces>
  EnqueueOperation(detail::Endpoint* to, Pieces& pieces) : QueuedWrite(to, Bytes()) {
    kind = Kind::send_slices;
    detail::copy_slices<Bytes>(*this, pieces);
  }

  bool await_ready() noexcept { return is_ready(nullptr); }
};

template <class Held>
class [[nodiscard("co_await it")]] WriteFrameOperation final : public detail::QueuedWrite {
 public:
  template <class Payload>
  WriteFrameOperation(detail::Endpoint* to, Held&& framing, Payload&& payload)
      : QueuedWrite(to, std::forward<Payload>(payload)), framing_(std::forward<Held>(framing)) {}

  bool await_ready() noexcept { return is_ready(&framing_); }

 private:
  [[nodiscard]] const Framing* framing() const noexcept override { return &framing_; }

  Held framing_;
};

}  // namespace netpark
