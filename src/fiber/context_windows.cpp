// Fibers on the system's own, which keep the thread's record of its stack true. Exceptions, stack
// growth and debuggers all depend on that.

#include <netpark/fiber/detail/context.hpp>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <new>

#include <netpark/base/detail/pool.hpp>
#include <netpark/runtime/wait.hpp>

#include "fiber/exception_state.hpp"
#include "fiber/stack_pool.hpp"
#include "sys/windows.hpp"

namespace netpark::detail {
namespace {

/// The rest of a stack is committed as it is touched.
constexpr std::size_t committed_at_first = 4096;
/// The system keeps the end of a stack for reporting its overflow.
constexpr std::size_t kept_by_the_system = std::size_t{16} * 1024;

/// Only a fiber can switch to another. A thread stays one until it ends.
void* this_thread_as_fiber() noexcept {
  if (::IsThreadAFiber() != FALSE) return ::GetCurrentFiber();
  void* fiber = ::ConvertThreadToFiberEx(nullptr, FIBER_FLAG_FLOAT_SWITCH);
  if (fiber == nullptr) std::abort();  // There is no memory, and nobody to tell.
  return fiber;
}

}  // namespace

class FiberContext::State final : public FiberSwitch, public pool::Allocated {
 public:
  explicit State(std::size_t stack_size) {
    if (stack_size > Stack::largest) throw std::bad_alloc();
    const std::size_t usable = std::bit_ceil(std::max(stack_size, Stack::smallest));
    fiber_ = ::CreateFiberEx(committed_at_first, usable + kept_by_the_system,
                             FIBER_FLAG_FLOAT_SWITCH, &start, this);
    if (fiber_ == nullptr) throw std::bad_alloc();
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { ::DeleteFiber(fiber_); }

  void set_body(Body body, void* argument) noexcept {
    body_ = body;
    argument_ = argument;
  }

  bool resume() noexcept {
    thread_ = this_thread_as_fiber();
    this_thread.fiber = this;
    exceptions_.swap_with_thread();
    ::SwitchToFiber(fiber_);
    exceptions_.swap_with_thread();
    this_thread.fiber = nullptr;
    return returned_;
  }

  void suspend() noexcept override { ::SwitchToFiber(thread_); }

 private:
  static void WINAPI start(void* state) noexcept {
    State& self = *static_cast<State*>(state);
    self.body_(self.argument_);
    self.returned_ = true;
    self.suspend();
    std::abort();  // Nobody resumes it, and returning would end the thread.
  }

  void* fiber_ = nullptr;
  void* thread_ = nullptr;
  Body body_ = nullptr;
  void* argument_ = nullptr;
  ExceptionState exceptions_;  // Of whichever of the fiber and its thread is not running.
  bool returned_ = false;
};

FiberContext::FiberContext(std::size_t stack_size) : state_(new State(stack_size)) {}

FiberContext::~FiberContext() { delete state_; }

void FiberContext::set_body(Body body, void* argument) noexcept {
  state_->set_body(body, argument);
}

bool FiberContext::resume() noexcept { return state_->resume(); }

}  // namespace netpark::detail
