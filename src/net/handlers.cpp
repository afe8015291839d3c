#include "net/handlers.hpp"

#include <utility>

#include <netpark/base/log.hpp>
#include <netpark/runtime/job.hpp>
#include <netpark/runtime/sleep.hpp>

#include "io/stream.hpp"
#include "runtime/describe.hpp"

namespace netpark {

using detail::HandlerRecord;

void Serving::set_idle_timeout_enabled(bool enabled) noexcept {
  using enum HandlerRecord::Idleness;
  static_cast<HandlerRecord&>(*this).idleness_.store(enabled ? unseen : ignored,
                                                     std::memory_order_relaxed);
}

bool Serving::is_stopping() const noexcept {
  return static_cast<const HandlerRecord&>(*this).owner().is_stopping();
}

Event::WaitOperation Serving::stopping() const noexcept {
  const auto& self = static_cast<const HandlerRecord&>(*this);
  return self.owner().stop_event_for(self).wait();
}

void Serving::waive_grace() noexcept {
  auto& self = static_cast<HandlerRecord&>(*this);
  auto before = HandlerRecord::Grace::claimed;
  self.grace_.compare_exchange_strong(before, HandlerRecord::Grace::waived);
  if (is_stopping()) self.cancel_unless_graced();
}

bool Serving::claim_grace() noexcept {
  auto before = HandlerRecord::Grace::waived;
  static_cast<HandlerRecord&>(*this).grace_.compare_exchange_strong(before,
                                                                    HandlerRecord::Grace::claimed);
  return before != HandlerRecord::Grace::lost;
}

namespace detail {

HandlerRecord::HandlerRecord(Handlers& owner, Conn conn) noexcept : conn_(std::move(conn)) {
  listener = &owner;
  is_child = true;  // So that the runtime's shutdown leaves it its grace.
}

Handlers& HandlerRecord::owner() const noexcept { return static_cast<Handlers&>(*listener); }

void HandlerRecord::time_out_if_idle() noexcept {
  Idleness idleness = idleness_.load(std::memory_order_relaxed);
  if (idleness == Idleness::ignored) return;
  const std::uint32_t progress = stream_of(conn_)->progress();
  const bool has_moved = std::exchange(last_progress_, progress) != progress;
  if (idleness == Idleness::unseen) {
    idleness_.compare_exchange_strong(idleness, Idleness::counted, std::memory_order_relaxed);
    quiet_sweeps_ = 0;
  } else if (has_moved) {
    quiet_sweeps_ = 0;
  } else if (++quiet_sweeps_ == sweeps_per_timeout) {
    cancel_task(*this, Errc::timeout);
  }
}

void HandlerRecord::cancel_unless_graced() noexcept {
  auto before = Grace::waived;
  if (grace_.compare_exchange_strong(before, Grace::lost)) cancel();
}

void Handlers::start(std::unique_ptr<HandlerRecord> handler) {
  HandlerRecord& record = *handler.release();
  const Locked lock(lock_);  // A tour must not meet it before it has started, nor it end unlisted.
  launch(record);
  running_.push_back(record);
  if (++size_ == 1) occupied_.set();
}

void Handlers::on_finished(TaskRecord& task) noexcept {
  auto& handler = static_cast<HandlerRecord&>(task);
  if (const std::exception_ptr exception = handler.discard_result().exception) {
    log_throw(handler.conn().remote_address(), exception);
    handler.conn().close();  // It may have had no chance to take back the copies that it gave out.
  }
  {
    const Locked lock(lock_);
    if (next_to_visit_ == &handler) next_to_visit_ = running_.after(handler);
    running_.remove(handler);
  }
  delete &handler;  // It counts until its connection is closed, which is too slow for the lock.

  // The server looks under the lock too, so it cannot end before this does.
  const Locked lock(lock_);
  if (--size_ == 0) occupied_.reset();
  if (size_ < awaited_fewer_than_) {
    awaited_fewer_than_ = 0;
    thinned_out_.set();
  }
}

bool Handlers::has_fewer_than(std::size_t count) noexcept {
  const Locked lock(lock_);
  if (size_ < count) return true;
  awaited_fewer_than_ = count;
  thinned_out_.reset();
  return false;
}

void Handlers::begin_tour() noexcept {
  const Locked lock(lock_);
  next_to_visit_ = running_.front();
}

bool Handlers::continue_tour(void (HandlerRecord::*visit)()) noexcept {
  constexpr int slice = 256;
  const Locked lock(lock_);
  for (int count = 0; count < slice && next_to_visit_ != nullptr; ++count) {
    (std::exchange(next_to_visit_, running_.after(*next_to_visit_))->*visit)();
  }
  return next_to_visit_ != nullptr;
}

Task<> Handlers::announce_stop() {
  stopping_.store(true);
  for (Event& event : stop_events_) {
    event.set();
    (void)co_await yield();
  }
  for (begin_tour(); continue_tour(&HandlerRecord::cancel_unless_graced);) (void)co_await yield();
}

Event& Handlers::stop_event_for(const HandlerRecord& handler) noexcept {
  const std::uintptr_t number = reinterpret_cast<std::uintptr_t>(&handler) / sizeof(handler);
  return stop_events_[number % stop_events_.size()];
}

void log_throw(const Address& peer, const std::exception_ptr& exception) {
  log(LogLevel::error, "the handler of " + peer.to_string() + " threw: " + describe(exception));
}

}  // namespace detail
}  // namespace netpark
