#pragma once

#include <atomic>
#include <coroutine>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include <netpark/base/detail/pool.hpp>
#include <netpark/runtime/detail/biased_lock.hpp>
#include <netpark/runtime/detail/wait_queue.hpp>

namespace netpark::detail {

/// The part of a channel that does not depend on its item type.
class ChannelCore : public pool::Allocated {
 public:
  ChannelCore(const ChannelCore&) = delete;
  ChannelCore& operator=(const ChannelCore&) = delete;

  // Handles are counted outside the lock, since items, which move under it, may hold some.
  void add_handle() noexcept { handles_.fetch_add(1, std::memory_order_relaxed); }
  void drop_handle() noexcept {
    if (handles_.fetch_sub(1, std::memory_order_acq_rel) == 1) release();
  }

  void retain() noexcept {
    const BiasedLock::Guard lock(lock_);
    ++users_;
  }
  void release() noexcept {
    {
      const BiasedLock::Guard lock(lock_);
      if (--users_ != 0) return;
    }
    delete this;
  }

  void close() noexcept;
  [[nodiscard]] bool is_closed() const noexcept;
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }

 protected:
  friend class ChannelWait;

  explicit ChannelCore(std::size_t capacity) noexcept : capacity_(capacity) {}
  virtual ~ChannelCore() = default;

  std::atomic<std::size_t> handles_{1};
  mutable BiasedLock lock_;  // Guards all that follows.
  WaitQueue senders_;
  WaitQueue receivers_;
  const std::size_t capacity_;
  std::size_t first_ = 0;
  std::size_t size_ = 0;
  std::size_t users_ = 1;  // One for each operation that retains it, and one for all handles.
  bool closed_ = false;
  std::atomic<WaitKind> last_to_wait_{WaitKind::select};  // A hint, read without the lock.
};

/// A send or a receive. It keeps its channel alive once it has been moved or has had to wait; until
/// then the handle that made it does, which spares the ready path a count.
class ChannelWait : public QueuedWait {
 public:
  static constexpr bool selectable = true;

  void await_suspend(std::coroutine_handle<> caller) noexcept {
    // With no budget left, other tasks run before it starts, and may drop the handle.
    if (this_thread.budget <= 0) [[unlikely]]
      keep_channel();
    Wait::await_suspend(caller);
  }
  void cancel(Errc reason) noexcept final;
  void mark_closed() noexcept { set_interruption(Errc::closed); }

  /// The next move is into a `select`, which does not outlive the handle unless it is moved too.
  void lend() noexcept {
    if (hold_ == Hold::borrowed) hold_ = Hold::lent;
  }

  void keep_channel() noexcept {
    if (std::exchange(hold_, Hold::retained) != Hold::retained) channel_->retain();
  }

  /// The caller holds the channel's lock.
  void enlist(WaitQueue& queue) noexcept {
    if (std::exchange(hold_, Hold::retained) != Hold::retained) ++channel_->users_;
    queue.push_back(*this);
    channel_->last_to_wait_.store(waits_for(), std::memory_order_relaxed);
  }

 protected:
  ChannelWait(WaitKind kind, ChannelCore& channel) noexcept
      : QueuedWait(kind), channel_(&channel) {}
  ChannelWait(ChannelWait&& other) noexcept
      : QueuedWait(other.waits_for()), channel_(other.channel_) {
    if (other.hold_ == Hold::lent) return;
    if (std::exchange(other.hold_, Hold::borrowed) != Hold::retained) channel_->retain();
    hold_ = Hold::retained;
  }
  ~ChannelWait() {
    if (hold_ == Hold::retained) channel_->release();
  }

  /// At a rendezvous where our own kind was the last to wait, `start` would only try again.
  [[nodiscard]] bool is_worth_trying() const noexcept {
    return (channel_->capacity_ != 0 ||
            channel_->last_to_wait_.load(std::memory_order_relaxed) != waits_for()) &&
           may_skip_waiting();
  }
  [[nodiscard]] ChannelCore& channel() const noexcept { return *channel_; }

 private:
  enum class Hold : std::uint8_t { borrowed, lent, retained };

  [[nodiscard]] WaitQueue& queue() const noexcept {
    return waits_for() == WaitKind::send ? channel_->senders_ : channel_->receivers_;
  }

  Hold hold_ = Hold::borrowed;
  ChannelCore* channel_;
};

template <class T>
class SendWait : public ChannelWait {
 public:
  T* offered = nullptr;  // From its start.

 protected:
  explicit SendWait(ChannelCore& channel) noexcept : ChannelWait(WaitKind::send, channel) {}
  SendWait(SendWait&&) noexcept = default;
  ~SendWait() = default;
};

template <class T>
class ReceiveWait : public ChannelWait {
 public:
  std::optional<T> item;

 protected:
  explicit ReceiveWait(ChannelCore& channel) noexcept : ChannelWait(WaitKind::receive, channel) {}
  ReceiveWait(ReceiveWait&&) noexcept = default;
  ~ReceiveWait() = default;
};

enum class Exchange : std::uint8_t {
  done,
  closed,
  blocked,
  lost,  ///< Another branch of the caller's `select` has won.
};

/// Items go straight from a sender to a waiting receiver, or else through a ring.
template <class T>
class ChannelState final : public ChannelCore {
 public:
  explicit ChannelState(std::size_t capacity)
      : ChannelCore(capacity),
        ring_(capacity != 0 ? std::allocator<T>().allocate(capacity) : nullptr) {}
  ~ChannelState() override {
    for (std::size_t index = 0; index < size_; ++index) std::destroy_at(slot(index));
    if (ring_ != nullptr) std::allocator<T>().deallocate(ring_, capacity_);
  }

  /// Moves from `item` only if `done`. If `blocked`, it enlists `waiter`, which is a
  /// `ChannelWait*`, or `nullptr` for a leaner copy of the code that never waits.
  template <class Waiter>
  [[gnu::always_inline]] Exchange send(T& item, Waiter waiter, bool is_last = false) noexcept {
    ChannelWait* receiver = nullptr;
    {
      const BiasedLock::Guard lock(lock_);
      if (closed_) return Exchange::closed;
      if (!find_partner(receivers_, waiter, receiver)) return Exchange::lost;
      if (receiver != nullptr) {
        static_cast<ReceiveWait<T>*>(receiver)->item.emplace(std::move(item));
      } else if (size_ == capacity_) {
        return block(waiter, senders_);
      } else if (claims(waiter)) {
        std::construct_at(slot(size_++), std::move(item));
      } else {
        return Exchange::lost;
      }
      if (is_last) closed_ = true;
    }
    if (receiver != nullptr) receiver->complete();
    return Exchange::done;
  }

  template <class Waiter>
  Exchange receive(std::optional<T>& item, Waiter waiter) noexcept {
    ChannelWait* sender = nullptr;
    {
      const BiasedLock::Guard lock(lock_);
      if (size_ != 0) {
        if (!claims(waiter)) return Exchange::lost;
        item.emplace(std::move(*slot(0)));
        std::destroy_at(slot(0));
        first_ = first_ + 1 == capacity_ ? 0 : first_ + 1;
        --size_;
        find_partner(senders_, nullptr, sender);
        if (sender != nullptr) std::construct_at(slot(size_++), std::move(item_of(sender)));
      } else {
        if (closed_) return Exchange::closed;
        if (!find_partner(senders_, waiter, sender)) return Exchange::lost;
        if (sender == nullptr) return block(waiter, receivers_);
        item.emplace(std::move(item_of(sender)));
      }
    }
    if (sender != nullptr) sender->complete();
    return Exchange::done;
  }

 private:
  [[nodiscard]] T* slot(std::size_t index) const noexcept {
    const std::size_t place = first_ + index;
    return ring_ + (place < capacity_ ? place : place - capacity_);
  }

  static T& item_of(ChannelWait* sender) noexcept {
    return *static_cast<SendWait<T>*>(sender)->offered;
  }

  static bool claims(Wait* waiter) noexcept { return waiter == nullptr || waiter->claim(); }

  static Exchange block(ChannelWait* waiter, WaitQueue& queue) noexcept {
    if (waiter != nullptr) waiter->enlist(queue);
    return Exchange::blocked;
  }

  /// Claims and delists the first of `queue` that is still free. False if `self` has lost.
  [[gnu::always_inline]] static bool find_partner(WaitQueue& queue, Wait* self,
                                                  ChannelWait*& partner) noexcept {
    for (QueuedWait* other = queue.front(); other != nullptr; other = queue.after(*other)) {
      const Wait::Match match = self != nullptr  ? self->claim_with(*other)
                                : other->claim() ? Wait::Match::made
                                                 : Wait::Match::partner_unavailable;
      if (match == Wait::Match::lost) return false;
      if (match == Wait::Match::made) {
        partner = static_cast<ChannelWait*>(other);
        queue.remove(*other);
        break;
      }
    }
    return true;
  }

  T* const ring_;
};

}  // namespace netpark::detail
