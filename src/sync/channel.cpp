#include <netpark/sync/detail/channel_state.hpp>

namespace netpark::detail {

void ChannelCore::close() noexcept {
  List<Wait> woken;
  {
    const BiasedLock::Guard lock(lock_);
    closed_ = true;
    // A receiver that waits beside buffered items has lost its `select` already.
    for (List<Wait>* queue : {&senders_, &receivers_}) {
      while (auto* wait = static_cast<ChannelWait*>(queue->front())) {
        wait->delist();
        wait->mark_closed();
        woken.push_back(*wait);
      }
    }
  }
  complete_all(woken);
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
    if (!waiting_) return;
    delist();
  }
  complete_with(reason);
}

}  // namespace netpark::detail
