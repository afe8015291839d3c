#include "runtime/thread_pool.hpp"

#include <chrono>
#include <exception>
#include <stdexcept>
#include <utility>

#include "sys/process.hpp"

namespace netpark::detail {
namespace {

constexpr std::chrono::seconds idle_limit{10};

}  // namespace

ThreadPool::ThreadPool(std::string name, std::size_t least, std::size_t most,
                       std::function<void()> on_start)
    : name_(std::move(name)), least_(least), most_(most), on_start_(std::move(on_start)) {
  if (most == 0) throw std::invalid_argument("a netpark blocking pool needs at least one thread");
  try {
    const std::scoped_lock lock(mutex_);
    while (threads_.size() < least) add_thread();
  } catch (...) {
    stop();
    throw;
  }
}

void ThreadPool::add_thread() {
  Threads added(1);
  added.front() = std::thread([this, self = added.begin()] { run(self); });
  threads_.splice(threads_.end(), added);
  ++idle_;
}

std::errc ThreadPool::submit(BlockingWait& call) noexcept {
  {
    const std::scoped_lock lock(mutex_);
    if (queued_ >= idle_ && threads_.size() < most_) {
      try {
        add_thread();
      } catch (const std::exception&) {
        if (threads_.empty()) return std::errc::resource_unavailable_try_again;
      }
    }
    calls_.push_back(call);
    ++queued_;
  }
  has_calls_.notify_one();
  return {};
}

bool ThreadPool::withdraw(BlockingWait& call) noexcept {
  const std::scoped_lock lock(mutex_);
  if (!calls_.remove(call)) return false;
  --queued_;
  return true;
}

void ThreadPool::run(Threads::iterator self) {
  sys::name_this_thread(name_);
  if (on_start_) on_start_();

  std::unique_lock lock(mutex_);
  const auto has_news = [this] { return queued_ != 0 || stopping_; };
  for (;;) {
    if (threads_.size() <= least_) {
      has_calls_.wait(lock, has_news);
    } else if (!has_calls_.wait_for(lock, idle_limit, has_news)) {
      break;
    }
    if (queued_ == 0) return;
    auto& call = static_cast<BlockingWait&>(*calls_.front());
    calls_.remove(call);
    --queued_;
    --idle_;
    lock.unlock();
    call.execute();
    // Idle before the task resumes, so that its next call does not start another thread.
    lock.lock();
    ++idle_;
    lock.unlock();
    call.complete();
    lock.lock();
  }
  --idle_;
  std::thread earlier = std::exchange(last_to_leave_, std::move(*self));
  threads_.erase(self);
  lock.unlock();
  if (earlier.joinable()) earlier.join();
}

void ThreadPool::stop() noexcept {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  Threads threads = std::exchange(threads_, {});
  lock.unlock();
  has_calls_.notify_all();
  for (std::thread& thread : threads) thread.join();
  if (last_to_leave_.joinable()) last_to_leave_.join();
}

std::size_t ThreadPool::thread_count() const {
  const std::scoped_lock lock(mutex_);
  return threads_.size();
}

}  // namespace netpark::detail
