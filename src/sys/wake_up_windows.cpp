#include <array>

#include "sys/wake_up.hpp"
#include "sys/windows.hpp"

namespace netpark::sys {

struct WakeUp::State {
  KernelObject flag = own_or_throw(::CreateEventW(nullptr, FALSE, FALSE, nullptr), "CreateEvent");
  PreciseTimer timer;
};

WakeUp::WakeUp() : state_(std::make_unique<State>()) {}
WakeUp::~WakeUp() = default;

void WakeUp::wait(TimePoint until) noexcept {
  if (until == TimePoint::max()) {
    ::WaitForSingleObject(state_->flag.get(), INFINITE);
    return;
  }
  const std::array objects = {state_->flag.get(), state_->timer.get()};
  // The timer has a clock of its own, which may run a little ahead.
  for (TimePoint now; (now = TimePoint::clock::now()) < until;) {
    state_->timer.set(until - now);
    if (::WaitForMultipleObjects(2, objects.data(), FALSE, INFINITE) == WAIT_OBJECT_0) return;
  }
}

void WakeUp::signal() noexcept { ::SetEvent(state_->flag.get()); }

}  // namespace netpark::sys
