#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <system_error>
#include <thread>

#include <netpark/runtime/blocking.hpp>

namespace netpark::detail {

/// The threads behind `blocking`. It keeps `least` of them, grows to `most` while calls are
/// waiting, and lets the extra ones go when they have been idle for a while.
class ThreadPool {
 public:
  /// `on_start` runs first on each thread.
  ThreadPool(std::string name, std::size_t least, std::size_t most, std::function<void()> on_start);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool() { stop(); }

  /// Returns why not, if there is no thread and none can start.
  std::errc submit(BlockingWait& call) noexcept;
  /// True if the call had not begun, and now never will.
  bool withdraw(BlockingWait& call) noexcept;
  /// Finishes the queued calls and joins the threads.
  void stop() noexcept;

  [[nodiscard]] std::size_t thread_count() const;

 private:
  using Threads = std::list<std::thread>;

  void add_thread();
  void run(Threads::iterator self);

  const std::string name_;
  const std::size_t least_;
  const std::size_t most_;
  const std::function<void()> on_start_;

  mutable std::mutex mutex_;
  std::condition_variable has_calls_;
  WaitQueue calls_;
  std::size_t queued_ = 0;
  std::size_t idle_ = 0;
  bool stopping_ = false;
  Threads threads_;
  std::thread last_to_leave_;  // Each thread that leaves joins the one before it.
};

}  // namespace netpark::detail
