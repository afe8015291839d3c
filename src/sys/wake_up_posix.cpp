#include <condition_variable>
#include <mutex>

#include "sys/wake_up.hpp"

namespace netpark::sys {

struct WakeUp::State {
  std::mutex mutex;
  std::condition_variable condition;
  bool is_set = false;
};

WakeUp::WakeUp() : state_(std::make_unique<State>()) {}
WakeUp::~WakeUp() = default;

void WakeUp::wait(TimePoint until) noexcept {
  std::unique_lock lock(state_->mutex);
  const auto is_set = [this] { return state_->is_set; };
  if (until == TimePoint::max()) {
    state_->condition.wait(lock, is_set);
  } else {
    state_->condition.wait_until(lock, until, is_set);
  }
  state_->is_set = false;
}

void WakeUp::signal() noexcept {
  {
    const std::scoped_lock lock(state_->mutex);
    state_->is_set = true;
  }
  state_->condition.notify_one();
}

}  // namespace netpark::sys
