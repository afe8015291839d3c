#pragma once

// A client's connections, between requests.
//
// An idle connection has no task and no pending read, so it belongs to no runtime. Instead, it is
// asked just before reuse whether anything has come: an end, or bytes that nobody asked for.
//
// One task closes those that expire. On the caller's runtime it would hold up a graceful shutdown,
// so it runs on a one-thread runtime that all pools share. It wakes only when the oldest connection
// is due, and ends when it finds none.

#include <cstddef>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include <netpark/http/client.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/runtime/job.hpp>
#include <netpark/sync/semaphore.hpp>

#include "http/absolute_url.hpp"

namespace netpark::http {

class ConnectionPool : public std::enable_shared_from_this<ConnectionPool> {
 public:
  class Lease;

  explicit ConnectionPool(ClientOptions options) : options_(std::move(options)) {}
  ~ConnectionPool() { expiry_.cancel(); }

  [[nodiscard]] const ClientOptions& options() const noexcept { return options_; }
  [[nodiscard]] std::size_t idle_count() noexcept;
  void close_idle() noexcept { close_due_by(Clock::time_point::max()); }

 private:
  struct Idle;
  using IdleList = std::list<Idle>;

  /// It exists while it has a lease or an idle connection.
  struct Host {
    explicit Host(std::size_t limit) noexcept : turns(limit) {}

    std::deque<IdleList::iterator> idle;  // The oldest first.
    std::size_t leases = 0;
    Semaphore turns;  // For `max_per_host`.
  };
  using Hosts = std::map<Origin, Host>;

  struct Idle {
    Conn conn;
    Clock::time_point due;
    Hosts::iterator host;
  };

  Hosts::iterator enter(const Origin& origin);
  void leave(Hosts::iterator host) noexcept;
  /// The newest, which is the least likely to have been closed.
  std::optional<Conn> take(Host& host) noexcept;
  void keep(Hosts::iterator host, Conn conn);

  /// The connection is closed with `evicted`, which the caller drops once it has unlocked.
  void evict_oldest_locked(Hosts::iterator host, IdleList& evicted) noexcept;
  void forget_if_unused_locked(Hosts::iterator host) noexcept;
  void close_due_by(Clock::time_point time) noexcept;
  /// When to look again. With no value, the task for that has to end.
  std::optional<Clock::time_point> next_due() noexcept;
  static Task<> expire(std::weak_ptr<ConnectionPool> watched);

  const ClientOptions options_;

  std::mutex mutex_;  // Guards the rest.
  Hosts hosts_;
  IdleList idle_;  // The oldest first.
  bool is_expiring_ = false;
  Job<> expiry_;
};

/// One request's use of a connection. Unless it is ended cleanly, the connection is reset.
class ConnectionPool::Lease {
 public:
  Lease(ConnectionPool& pool, const Origin& origin)
      : pool_(pool.shared_from_this()), host_(pool.enter(origin)) {}
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() { abandon(); }

  /// Waits for its turn, and then takes an idle connection that is still sound, or dials.
  Task<Result<void>> acquire();
  /// Dials one in the place of any that it has.
  Task<Result<void>> redial();

  [[nodiscard]] const ClientOptions& options() const noexcept { return pool_->options(); }
  [[nodiscard]] const Conn& conn() const noexcept { return conn_; }
  [[nodiscard]] bool is_reused() const noexcept { return is_reused_; }

  // Each of these ends the lease, unless it has ended.

  /// For a connection that is between two messages, both ways.
  void give_back();
  void close() noexcept;
  void abandon() noexcept;

 private:
  std::shared_ptr<ConnectionPool> pool_;
  Hosts::iterator host_;  // Not valid once it has ended.
  Semaphore::Permit turn_;
  Conn conn_;
  bool is_reused_ = false;
  bool has_ended_ = false;
};

}  // namespace netpark::http
