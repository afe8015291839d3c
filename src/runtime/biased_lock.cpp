#include <netpark/runtime/detail/biased_lock.hpp>

#include <algorithm>
#include <utility>

#include "base/immortal.hpp"
#include "sys/process.hpp"

namespace netpark::detail {
namespace {

constinit BiasToken no_token{&no_token};

/// Lends the thread a token. A later thread inherits it, and its biases with it.
struct TokenLease {
  TokenLease() { bias_token = &immortal<Recycler<BiasToken>>().borrow(); }
  ~TokenLease() {
    immortal<Recycler<BiasToken>>().give_back(*std::exchange(bias_token, &no_token));
  }
};

/// Null if this thread cannot have a bias.
BiasToken* own_token() noexcept {
  constinit thread_local bool asked = false;
  if (!std::exchange(asked, true) && sys::can_fence_all_threads()) {
    thread_local const TokenLease lease;
  }
  return bias_token == &no_token ? nullptr : bias_token;
}

}  // namespace

constinit thread_local BiasToken* bias_token = &no_token;

void BiasedLock::lock() noexcept {
  spin_.lock();
  if (const BiasToken* favourite = favourite_.load(std::memory_order_relaxed)) {
    if (favourite == bias_token) return;
    revoke(*favourite);
  }
  const void* const self = &bias_token;
  if (std::exchange(last_holder_, self) != self) run_ = 0;
  if (++run_ >> patience_log2_ != 0) {
    run_ = 0;
    favourite_.store(own_token(), std::memory_order_relaxed);
  }
}

void BiasedLock::revoke(const BiasToken& favourite) noexcept {
  favourite_.store(nullptr, std::memory_order_relaxed);
  // Now either the favourite's announcement is visible, or it will see that its bias is gone.
  sys::fence_all_threads();
  for (Backoff backoff; favourite.inside.load(std::memory_order_acquire) == this;) backoff.pause();
  patience_log2_ = std::min<std::uint8_t>(patience_log2_ + 1, most_patience_log2);
}

void BiasedLock::reset_bias() noexcept {
  lock();
  patience_log2_ = least_patience_log2;
  unlock();
}

}  // namespace netpark::detail
