#include <netpark/fiber/detail/context.hpp>

#include <cstdlib>
#include <memory>
#include <new>

#include <boost/context/detail/fcontext.hpp>

#include <netpark/runtime/wait.hpp>

#include "base/sanitizer.hpp"
#include "fiber/exception_state.hpp"
#include "fiber/stack_pool.hpp"
#include "fiber/switch_notes.hpp"

namespace netpark::detail {

// Boost's `fiber` class would bring its own stacks and unwinding, and no notes for the sanitizers.
using boost::context::detail::fcontext_t;
using boost::context::detail::jump_fcontext;
using boost::context::detail::make_fcontext;
using boost::context::detail::transfer_t;

class FiberContext::State final : public FiberSwitch {
 public:
  static State* create_on(Stack stack) noexcept {
    return new (stack.memory.last(sizeof(State)).data()) State(stack);
  }

  void destroy() noexcept {
    const Stack stack = stack_;
    std::destroy_at(this);
    unpoison(stack.memory.data(), stack.memory.size());  // The last frames never returned.
    give_back(stack);
  }

  void set_body(Body body, void* argument) noexcept {
    body_ = body;
    argument_ = argument;
    other_side_ = make_fcontext(this, stack_.memory.size() - sizeof(State), &start);
  }

  bool resume() noexcept {
    this_thread.fiber = this;
    exceptions_.swap_with_thread();
    fcontext_t fiber = other_side_;
    notes_.entering(stack_.memory);
    fiber = jump_fcontext(fiber, this).fctx;
    notes_.left(returned_);
    other_side_ = fiber;
    exceptions_.swap_with_thread();
    this_thread.fiber = nullptr;
    return returned_;
  }

  void suspend() noexcept override {
    fcontext_t thread = other_side_;
    notes_.leaving(returned_);
    thread = jump_fcontext(thread, nullptr).fctx;
    notes_.entered();
    other_side_ = thread;
  }

 private:
  explicit State(Stack stack) noexcept : stack_(stack) {}

  static void start(transfer_t from) noexcept {
    State& self = *static_cast<State*>(from.data);
    self.notes_.entered();
    self.other_side_ = from.fctx;
    self.body_(self.argument_);
    self.returned_ = true;
    self.suspend();
    std::abort();  // Nobody resumes it, and Boost would exit with status 0.
  }

  const Stack stack_;
  Body body_ = nullptr;
  void* argument_ = nullptr;
  fcontext_t other_side_ = nullptr;  // Whichever of the fiber and its thread is not running.
  ExceptionState exceptions_;        // Likewise.
  bool returned_ = false;
  SwitchNotes notes_;
};

FiberContext::FiberContext(std::size_t stack_size)
    : state_(State::create_on(take_stack(stack_size))) {}

FiberContext::~FiberContext() {
  if (state_ != nullptr) state_->destroy();
}

void FiberContext::set_body(Body body, void* argument) noexcept {
  state_->set_body(body, argument);
}

bool FiberContext::resume() noexcept { return state_->resume(); }

}  // namespace netpark::detail
