#pragma once

// The running handlers of one server.
//
// There may be a million, so each costs only the 32 bytes that it adds to its task's record. It has
// no timer, no cancel scope and no frame around its own: the set hears of its end as the task's
// listener, and whatever must reach every handler is a tour of the list, made in slices.
//
// The set's lock comes before a task's, and is never taken under one.

#include <array>
#include <atomic>
#include <coroutine>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <source_location>
#include <utility>

#include <netpark/base/detail/intrusive_list.hpp>
#include <netpark/base/detail/spin_lock.hpp>
#include <netpark/net/server.hpp>
#include <netpark/runtime/detail/job_record.hpp>
#include <netpark/sync/event.hpp>

namespace netpark::detail {

class Handlers;

/// The task of one connection.
class HandlerRecord : public TaskRecord, public Serving, public ListNode<HandlerRecord> {
 public:
  /// How many sweeps in a row must find a connection quiet.
  static constexpr int sweeps_per_timeout = 4;

  HandlerRecord(Handlers& owner, Conn conn) noexcept;

  [[nodiscard]] const Conn& conn() const noexcept { return conn_; }

  // What a tour may do.
  void time_out_if_idle() noexcept;
  void cancel_unless_graced() noexcept;
  void cancel() noexcept { cancel_task(*this, Errc::cancelled); }

 private:
  friend class netpark::Serving;

  enum class Idleness : std::uint8_t { ignored, unseen, counted };
  enum class Grace : std::uint8_t { claimed, waived, lost };

  [[nodiscard]] Handlers& owner() const noexcept;

  const Conn conn_;
  std::uint32_t last_progress_ = 0;  // For the sweep, as is the next.
  std::uint8_t quiet_sweeps_ = 0;
  std::atomic<Idleness> idleness_{Idleness::unseen};
  std::atomic<Grace> grace_{Grace::claimed};
};

static_assert(sizeof(HandlerRecord) <= sizeof(TaskRecord) + 32, "there is one for each connection");

/// A `JobRecord` needs its task first, but a handler's task is made from its record.
template <class T>
class TypedRecord final : public HandlerRecord {
 public:
  using HandlerRecord::HandlerRecord;
  ~TypedRecord() override {
    if (frame) frame.destroy();  // It was refused, and never ran.
  }

  void adopt(Task<T> task, std::source_location site) {
    JobRecord<T> taken(std::move(task), site);
    origin = taken.origin;
    frame = std::exchange(taken.frame, nullptr);
    std::coroutine_handle<Promise<T>>::from_address(frame.address()).promise().outcome = &outcome_;
  }

  Failure discard_result() noexcept override { return {std::move(outcome_.exception)}; }

 private:
  Outcome<T> outcome_;
};

/// It must be empty before it is destroyed.
class Handlers final : public JoinListener {
 public:
  /// If it throws, it has deleted the handler.
  void start(std::unique_ptr<HandlerRecord> handler);

  /// If not, `thinned_out` ends once there are. One task at a time asks, and only that one starts
  /// handlers.
  [[nodiscard]] bool has_fewer_than(std::size_t count) noexcept;
  Event::WaitOperation thinned_out() noexcept { return thinned_out_.wait(); }
  /// Waits until there is a handler.
  Event::WaitOperation occupied() noexcept { return occupied_.wait(); }

  /// A tour visits each handler that runs throughout it. A new one ends the last.
  void begin_tour() noexcept;
  /// Visits a slice of them, and says whether any are left.
  bool continue_tour(void (HandlerRecord::*visit)()) noexcept;

  /// Lets every handler know that the shutdown has begun, and cancels those that want no grace.
  Task<> announce_stop();
  [[nodiscard]] bool is_stopping() const noexcept { return stopping_.load(); }
  Event& stop_event_for(const HandlerRecord& handler) noexcept;

 private:
  void on_finished(TaskRecord& task) noexcept override;

  SpinLock lock_;  // Guards what follows, up to the gap.
  List<HandlerRecord> running_;
  HandlerRecord* next_to_visit_ = nullptr;
  std::size_t size_ = 0;  // With those that have left the list, and are being deleted.
  std::size_t awaited_fewer_than_ = 0;
  Event thinned_out_;
  Event occupied_;

  // Sequentially consistent, with `HandlerRecord::grace_`: either a handler that waives its grace
  // sees this, or the tour that follows sees the waiver.
  std::atomic<bool> stopping_{false};
  std::array<Event, 256> stop_events_;  // Many, since setting one wakes all its waiters at once.
};

/// Logs the exception that has ended the connection with `peer`.
void log_throw(const Address& peer, const std::exception_ptr& exception);

}  // namespace netpark::detail
