#include <netpark/base/detail/spin_lock.hpp>

#include <chrono>
#include <thread>

namespace netpark::detail {
namespace {

constexpr unsigned spinning_rounds = 64;
constexpr unsigned yielding_rounds = 64;

void relax_cpu() noexcept {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

}  // namespace

void Backoff::pause() noexcept {
  if (rounds_ >= spinning_rounds + yielding_rounds) {
    // Yielding does nothing for a thread of lower priority.
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  } else if (rounds_++ >= spinning_rounds) {
    std::this_thread::yield();
  } else {
    relax_cpu();
  }
}

void SpinLock::lock_contended() noexcept {
  Backoff backoff;
  do {
    backoff.pause();
  } while (held_.load(std::memory_order_relaxed) || !try_lock());
}

}  // namespace netpark::detail
