#include <array>
#include <functional>
#include <utility>

#include <netpark/runtime/detail/wait.hpp>

#include "runtime/home.hpp"

namespace netpark::detail {

const char* name_of(WaitKind kind) noexcept {
  static constexpr std::array names = {"sleep",  "yield", "job",     "group",  "blocking",
                                       "select", "send",  "receive", "mutex",  "semaphore",
                                       "event",  "read",  "write",   "accept", "dial"};
  static_assert(names.size() == std::to_underlying(WaitKind::dial) + 1);
  return names[std::to_underlying(kind)];
}

void Wait::complete() noexcept {
  if (in_select_) return selection_->on_complete(*this);
  wake(*task_);
}

bool Wait::claim_branch() noexcept { return selection_->claim(*this); }

Wait::Match Wait::claim_branches(Wait& partner) noexcept {
  if (!in_select_) return partner.claim_branch() ? Match::made : Match::partner_unavailable;
  if (!partner.in_select_) return claim_branch() ? Match::made : Match::lost;
  return selection_->claim_with(*this, *partner.selection_, partner);
}

Errc Wait::report_interruption() const noexcept {
  TaskRecord& self = *this_thread.task;
  if (interruption_ != Errc::closed && self.cancellation() != not_cancelled) self.cut_off = true;
  return interruption_;
}

std::unexpected<Error> Wait::interruption_error() const {
  return std::unexpected(Error(report_interruption(), name_of(kind_)));
}

bool Selection::claim(Wait& branch) noexcept {
  if (const Wait* decided = winner()) return decided == &branch;
  const Locked lock(lock_);
  if (winner() == nullptr) winner_.store(&branch, std::memory_order_release);
  return winner() == &branch;
}

Wait::Match Selection::claim_with(Wait& branch, Selection& other, Wait& partner) noexcept {
  if (&other == this) return Wait::Match::partner_unavailable;  // A task cannot meet itself.
  const bool this_first = std::less()(this, &other);
  const Locked first(this_first ? lock_ : other.lock_);
  const Locked second(this_first ? other.lock_ : lock_);
  if (winner() != nullptr) return Wait::Match::lost;
  if (other.winner() != nullptr) return Wait::Match::partner_unavailable;
  winner_.store(&branch, std::memory_order_release);
  other.winner_.store(&partner, std::memory_order_release);
  return Wait::Match::made;
}

}  // namespace netpark::detail
