#pragma once

// Tells the sanitizers when a thread changes stacks. Without one, all of it is empty.
//
// ThreadSanitizer keeps a call stack for each fiber, so a note must be inlined into the function
// that jumps: a call that began before the switch would return on the other fiber's.

#include <cstddef>
#include <span>

#include "base/sanitizer.hpp"

#if defined(__SANITIZE_THREAD__)
#define NETPARK_THREAD_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define NETPARK_THREAD_SANITIZER 1
#endif
#endif

#ifdef NETPARK_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace netpark::detail {

#if defined(NETPARK_ADDRESS_SANITIZER)

class SwitchNotes {
 public:
  void entering(std::span<std::byte> stack) noexcept {
    __sanitizer_start_switch_fiber(&thread_frames_, stack.data(), stack.size());
  }
  void entered() noexcept {
    __sanitizer_finish_switch_fiber(fiber_frames_, &thread_stack_, &thread_stack_size_);
  }
  void leaving(bool for_good) noexcept {
    __sanitizer_start_switch_fiber(for_good ? nullptr : &fiber_frames_, thread_stack_,
                                   thread_stack_size_);
  }
  void left(bool /*for_good*/) noexcept {
    __sanitizer_finish_switch_fiber(thread_frames_, nullptr, nullptr);
  }

 private:
  // Where the sanitizer keeps locals, to catch their use after a return.
  void* thread_frames_ = nullptr;
  void* fiber_frames_ = nullptr;

  const void* thread_stack_ = nullptr;
  std::size_t thread_stack_size_ = 0;
};

#elif defined(NETPARK_THREAD_SANITIZER)

class SwitchNotes {
 public:
  [[gnu::always_inline]] void entering(std::span<std::byte> /*stack*/) noexcept {
    if (fiber_ == nullptr) fiber_ = __tsan_create_fiber(0);
    thread_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(fiber_, 0);
  }
  void entered() noexcept {}
  [[gnu::always_inline]] void leaving(bool /*for_good*/) noexcept {
    __tsan_switch_to_fiber(thread_, 0);
  }
  void left(bool for_good) noexcept {
    if (for_good) __tsan_destroy_fiber(fiber_);
  }

 private:
  void* thread_ = nullptr;
  void* fiber_ = nullptr;
};

#else

class SwitchNotes {
 public:
  void entering(std::span<std::byte> /*stack*/) noexcept {}
  void entered() noexcept {}
  void leaving(bool /*for_good*/) noexcept {}
  void left(bool /*for_good*/) noexcept {}
};

#endif

}  // namespace netpark::detail
