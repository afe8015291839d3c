#include "http/connection_pool.hpp"

#include <algorithm>
#include <chrono>

#include <netpark/runtime/cancellation.hpp>
#include <netpark/runtime/runtime.hpp>
#include <netpark/runtime/sleep.hpp>
#include <netpark/sync/select.hpp>

#include "base/immortal.hpp"
#include "http/client_wire.hpp"
#include "http/patience.hpp"

namespace netpark::http {
namespace {

struct Housekeeper : Runtime {
  Housekeeper() : Runtime({.workers = 1, .scheduling = Scheduling::pinned}) {}
};

/// By the housekeeper's clock, which is real even where the caller's is virtual.
Clock::time_point due_after(Clock::duration timeout) noexcept {
  const Clock::time_point now = std::chrono::steady_clock::now();
  return now + std::min(timeout, Clock::time_point::max() - now);
}

}  // namespace

std::size_t ConnectionPool::idle_count() noexcept {
  const std::scoped_lock lock(mutex_);
  return idle_.size();
}

ConnectionPool::Hosts::iterator ConnectionPool::enter(const Origin& origin) {
  const std::scoped_lock lock(mutex_);
  const auto host = hosts_.try_emplace(origin, options_.max_per_host).first;
  ++host->second.leases;
  return host;
}

void ConnectionPool::leave(Hosts::iterator host) noexcept {
  const std::scoped_lock lock(mutex_);
  --host->second.leases;
  forget_if_unused_locked(host);
}

void ConnectionPool::forget_if_unused_locked(Hosts::iterator host) noexcept {
  if (host->second.leases == 0 && host->second.idle.empty()) hosts_.erase(host);
}

std::optional<Conn> ConnectionPool::take(Host& host) noexcept {
  const std::scoped_lock lock(mutex_);
  if (host.idle.empty()) return std::nullopt;
  Conn conn = std::move(host.idle.back()->conn);
  idle_.erase(host.idle.back());
  host.idle.pop_back();
  return conn;
}

void ConnectionPool::keep(Hosts::iterator host, Conn conn) {
  IdleList kept;
  kept.push_back({std::move(conn), {}, host});
  IdleList evicted;
  const std::scoped_lock lock(mutex_);
  if (!is_expiring_ && options_.idle_timeout > Clock::duration::zero()) {
    expiry_ = netpark::detail::immortal<Housekeeper>().go(expire(weak_from_this()));
    is_expiring_ = true;
  }
  kept.front().due = due_after(options_.idle_timeout);
  host->second.idle.push_back(kept.begin());
  idle_.splice(idle_.end(), kept);
  if (host->second.idle.size() > options_.max_idle_per_host) evict_oldest_locked(host, evicted);
  if (idle_.size() > options_.max_idle) evict_oldest_locked(idle_.front().host, evicted);
}

void ConnectionPool::evict_oldest_locked(Hosts::iterator host, IdleList& evicted) noexcept {
  evicted.splice(evicted.end(), idle_, host->second.idle.front());
  host->second.idle.pop_front();
  forget_if_unused_locked(host);
}

void ConnectionPool::close_due_by(Clock::time_point time) noexcept {
  IdleList evicted;
  const std::scoped_lock lock(mutex_);
  while (!idle_.empty() && idle_.front().due <= time) {
    evict_oldest_locked(idle_.front().host, evicted);
  }
}

std::optional<Clock::time_point> ConnectionPool::next_due() noexcept {
  const std::scoped_lock lock(mutex_);
  is_expiring_ = !idle_.empty();
  return is_expiring_ ? std::optional(idle_.front().due) : std::nullopt;
}

Task<> ConnectionPool::expire(std::weak_ptr<ConnectionPool> watched) {
  for (;;) {
    std::optional<Clock::time_point> due;
    if (const std::shared_ptr<ConnectionPool> pool = watched.lock()) {
      pool->close_due_by(Clock::now());
      due = pool->next_due();
    }
    if (!due) co_return;
    if (!co_await sleep_until(*due)) co_return;
  }
}

Task<Result<void>> ConnectionPool::Lease::acquire() {
  const Origin& origin = host_->first;
  if (options().max_per_host != 0) {
    Result<Semaphore::Permit> turn = co_await host_->second.turns.acquire();
    if (!turn) co_return failure_at(origin, "wait for a connection to", turn.error().code());
    turn_ = std::move(*turn);
  }
  for (;;) {
    // To a task that is cancelled, every connection would look broken.
    if (const Result<void> allowed = check_cancellation(); !allowed) {
      co_return failure_at(origin, "dial", allowed.error().code());
    }
    std::optional<Conn> idle = pool_->take(host_->second);
    if (!idle) co_return co_await redial();
    if (const auto news = co_await try_select(idle->readable()); !news) {
      conn_ = std::move(*idle);
      is_reused_ = true;
      co_return {};
    }
  }
}

Task<Result<void>> ConnectionPool::Lease::redial() {
  conn_.abort();
  is_reused_ = false;
  Result<Conn> conn =
      co_await with_deadline(deadline_after(options().dial_timeout),
                             connect_to(host_->first, options().tls, options().dial));
  if (!conn) co_return std::unexpected(std::move(conn.error()));
  conn_ = std::move(*conn);
  co_return {};
}

void ConnectionPool::Lease::give_back() {
  // Before the next in turn looks for one, or there could be more than `max_per_host`.
  if (!has_ended_) pool_->keep(host_, std::move(conn_));
  close();
}

void ConnectionPool::Lease::close() noexcept {
  if (std::exchange(has_ended_, true)) return;
  conn_ = {};
  turn_.release();
  pool_->leave(host_);
}

void ConnectionPool::Lease::abandon() noexcept {
  conn_.abort();
  close();
}

}  // namespace netpark::http
