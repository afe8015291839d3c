#include <netpark/sync/detail/race.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "runtime/home.hpp"

namespace netpark::detail {
namespace {

/// A linear congruential generator, whose upper bits are good enough for taking turns.
std::size_t random_below(std::size_t limit) noexcept {
  [[gnu::tls_model("initial-exec")]] constinit thread_local std::uint64_t state = 0;
  state = (state * 6364136223846793005U) + 1442695040888963407U;
  return static_cast<std::size_t>(((state >> 32) * limit) >> 32);
}

bool needs_system_call(const Wait& wait) noexcept {
  const WaitKind kind = wait.waits_for();
  return kind == WaitKind::read || kind == WaitKind::write || kind == WaitKind::accept;
}

}  // namespace

bool Race::try_branches() noexcept {
  // A branch that can only answer in `start` must not be passed over, or it would never win.
  bool may_try = may_skip_waiting();
  for (std::size_t place = 0; place < branches_.size(); ++place) {
    Branch& branch = branches_[place];
    std::swap(branch, branches_[place + random_below(branches_.size() - place)]);
    if (!may_try || !branch.enabled) continue;
    if (branch.wait->try_now()) {
      winning_branch_ = &branch;
      return true;
    }
    may_try = !needs_system_call(*branch.wait);
  }
  return false;
}

Task<> Race::run() {
  co_await std::move(*this);
  const auto found = std::ranges::find(branches_, winner(), &Branch::wait);
  winning_branch_ = found != branches_.end() ? &*found : nullptr;
  if (started_ <= (winning_branch_ != nullptr ? 1U : 0U)) co_return;
  settling_ = true;
  this_thread.budget = std::max(this_thread.budget, 1);  // The losers should not be left queued.
  co_await std::move(*this);
}

bool Race::start() noexcept { return settling_ ? settle() : start_branches(); }

bool Race::start_branches() noexcept {
  belong_to(Wait::task());
  for (Branch& branch : branches_) {
    if (winner() != nullptr) break;
    if (!branch.enabled) continue;
    adopt(*branch.wait);
    branch.started = true;
    ++started_;
    if (!branch.wait->start()) continue;
    if (Selection::claim(*branch.wait)) return true;
    unsettled_.fetch_sub(1, std::memory_order_relaxed);
  }
  return is_impatient() && Selection::claim(*this);
}

void Race::cancel(Errc reason) noexcept {
  if (settling_ || winner() != nullptr) return;
  for (const Branch& branch : branches_) {
    if (branch.started) branch.wait->cancel(reason);
  }
  if (started_ != 0) return;
  // Every branch is off, and one of them has to carry the error.
  Wait& carrier = *branches_.front().wait;
  adopt(carrier);
  carrier.complete_with(reason);
}

void Race::on_complete(Wait& branch) noexcept {
  TaskRecord& owner = Selection::task();
  // Releases a loser's last use of the frame to whoever ends the race.
  if (Selection::claim(branch) || unsettled_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    wake(owner);
  }
}

bool Race::settle() noexcept {
  std::ptrdiff_t losers = 0;
  for (const Branch& branch : branches_) {
    if (!branch.started || &branch == winning_branch_) continue;
    branch.wait->cancel(Errc::cancelled);
    ++losers;
  }
  return unsettled_.fetch_add(losers, std::memory_order_acq_rel) == -losers;
}

}  // namespace netpark::detail
