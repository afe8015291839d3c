#include <netpark/sync/detail/channel_state.hpp>

namespace netpark::detail {

void ChannelCore::close() noexcept {
  Completions woken;
  {
    const BiasedLock::Guard lock(lock_);
    closed_ = true;
    // A receiver that waits beside buffered items has lost its `select` already.
    for (WaitQueue* queue : {&senders_, &receivers_}) {
      while (auto* wait = static_cast<ChannelWait*>(queue->front())) {
        wait->mark_closed();
        woken.take(*queue, *wait);
      }
    }
  }
  woken.complete_all();
}

bool ChannelCore::is_closed() const noexcept {
  const BiasedLock::Guard lock(lock_);
  return closed_;
}

std::size_t ChannelCore::size() const noexcept {
  const BiasedLock::Guard lock(lock_);
  return size_;
}

void ChannelWait::cancel(Errc reason) noexcept {
  {
    const BiasedLock::Guard lock(channel_->lock_);
    if (!queue().remove(*this)) return;
  }
  complete_with(reason);
}

}  // namespace netpark::detail
