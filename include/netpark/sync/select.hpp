#pragma once

#include <array>
#include <concepts>
#include <coroutine>
#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <netpark/runtime/task.hpp>
#include <netpark/sync/detail/race.hpp>

namespace netpark {

/// A branch of `select` that may be switched off; see `when`.
template <class Operation>
struct [[nodiscard]] Switched {
  bool enabled;
  Operation operation;
};

/// The branch of a range that won, and what it gave.
template <class Value>
struct Selected {
  std::size_t index;
  Value value;
};

namespace detail {

template <class Operation>
Operation& operation_of(Operation& branch) noexcept {
  return branch;
}
template <class Operation>
Operation& operation_of(Switched<Operation>& branch) noexcept {
  return branch.operation;
}

template <class Operation>
bool is_enabled(const Operation& /*branch*/) noexcept {
  return true;
}
template <class Operation>
bool is_enabled(const Switched<Operation>& branch) noexcept {
  return branch.enabled;
}

/// A reference to the operation itself, or a job's awaiter.
template <class Operation>
using BranchAwaiter = decltype(awaiter_of(operation_of(std::declval<Operation&>())));

template <class Awaiter>
auto value_of_branch(Awaiter& awaiter) {
  if constexpr (requires { awaiter.select_resume(); }) {
    return awaiter.select_resume();
  } else {
    return awaiter.await_resume();
  }
}

template <class Operation>
using BranchValue = decltype(value_of_branch(std::declval<BranchAwaiter<Operation>&>()));

template <class Awaiter>
Branch make_branch(Awaiter& awaiter, std::size_t index, bool enabled) {
  if constexpr (requires { awaiter.check_awaitable(); }) {
    if (enabled) awaiter.check_awaitable();
  }
  return {&awaiter, index, enabled};
}

template <class Variant, std::size_t index = 0, class Awaiters>
Variant value_at(Awaiters& awaiters, std::size_t winner) {
  if constexpr (index + 1 < std::tuple_size_v<Awaiters>) {
    if (winner != index) return value_at<Variant, index + 1>(awaiters, winner);
  }
  return Variant(std::in_place_index<index>, value_of_branch(std::get<index>(awaiters)));
}

template <class Operation>
void check_is_new() noexcept {
  static_assert(!std::is_lvalue_reference_v<Operation> ||
                    !std::derived_from<std::remove_cvref_t<Operation>, Wait>,
                "an operation runs once, so make each branch of netpark::select in the call; for "
                "one limit on many selects, keep a Deadline and pass sleep_until(deadline)");
}

template <class Awaiter>
void end_loan(Awaiter& awaiter) noexcept {
  if constexpr (requires { awaiter.keep_channel(); }) awaiter.keep_channel();
}

template <class Operation>
Operation&& lent(Operation&& operation) noexcept {
  check_is_new<Operation>();
  if constexpr (!std::is_reference_v<Operation> && requires { operation.lend(); }) operation.lend();
  return std::forward<Operation>(operation);
}

template <bool impatient, class Value>
using SelectValue = std::conditional_t<impatient, std::optional<Value>, Value>;

}  // namespace detail

/// What `select` takes: a send, a receive, a sleep, a tick, a `Job`, an `accept`, a read,
/// `readable`, or a wait for an event, a permit or a signal. Not a `Task` or a write, which cannot
/// be undone.
template <class Operation>
concept Selectable =
    requires { requires std::remove_reference_t<detail::BranchAwaiter<Operation>>::selectable; };

/// What `select` returns. Most find a branch ready, and then need no coroutine.
template <bool impatient, class... Operations>
class [[nodiscard("co_await it")]] SelectOperation {
  using Variant = std::variant<detail::BranchValue<Operations>...>;

  class Awaiter {
   public:
    template <std::size_t... indexes>
    Awaiter(std::tuple<Operations...>& operations, std::index_sequence<indexes...> /*unused*/)
        : awaiters_(detail::awaiter_of(detail::operation_of(std::get<indexes>(operations)))...),
          branches_{detail::make_branch(std::get<indexes>(awaiters_), indexes,
                                        detail::is_enabled(std::get<indexes>(operations)))...} {}

    bool await_ready() noexcept { return race_.try_branches(); }
    void await_suspend(std::coroutine_handle<> caller) {
      std::apply([](auto&... awaiters) { (detail::end_loan(awaiters), ...); }, awaiters_);
      detail::enter(race_.run(), caller, ran_);
    }
    detail::SelectValue<impatient, Variant> await_resume() {
      if constexpr (impatient) {
        if (race_.winning_branch() == nullptr) return std::nullopt;
      }
      return detail::value_at<Variant>(awaiters_, race_.winning_branch()->index);
    }

   private:
    std::tuple<detail::BranchAwaiter<Operations>...> awaiters_;
    std::array<detail::Branch, sizeof...(Operations)> branches_;
    detail::Race race_{branches_, impatient};
    detail::Outcome<void> ran_;
  };

 public:
  static constexpr bool is_netpark_awaitable = true;

  explicit SelectOperation(Operations&&... operations)
      : operations_(detail::lent(std::forward<Operations>(operations))...) {}

  Awaiter operator co_await() {
    if (std::exchange(was_awaited_, true)) detail::misuse(detail::awaited_twice);
    return {operations_, std::index_sequence_for<Operations...>()};
  }

 private:
  std::tuple<Operations...> operations_;
  bool was_awaited_ = false;
};

namespace detail {

/// `Range` is a vector that the frame owns, or a reference to one.
template <bool impatient, class Operation, class Range>
Task<SelectValue<impatient, Selected<BranchValue<Operation>>>> select_in(Range operations) {
  using Awaiter = std::remove_reference_t<BranchAwaiter<Operation>>;
  if (operations.empty() && !impatient) misuse("netpark::select needs at least one branch");

  std::vector<Awaiter> job_awaiters;
  std::vector<Branch> branches;
  branches.reserve(operations.size());
  // Branches point to these, so they must not move.
  if constexpr (!std::is_reference_v<BranchAwaiter<Operation>>)
    job_awaiters.reserve(operations.size());
  for (Operation& operation : operations) {
    if constexpr (std::is_reference_v<BranchAwaiter<Operation>>) {
      branches.push_back(
          make_branch(operation_of(operation), branches.size(), is_enabled(operation)));
    } else {
      Awaiter& awaiter = job_awaiters.emplace_back(awaiter_of(operation_of(operation)));
      branches.push_back(make_branch(awaiter, branches.size(), is_enabled(operation)));
    }
  }
  Race race(branches, impatient);
  if (!race.try_branches()) co_await race.run();
  const Branch* winner = race.winning_branch();
  if constexpr (impatient) {
    if (winner == nullptr) co_return std::nullopt;
  }
  co_return Selected{winner->index, value_of_branch(static_cast<Awaiter&>(*winner->wait))};
}

}  // namespace detail

/// Waits for the first of several operations, and gives its `Result` in a variant, by position. The
/// others have taken nothing, and a job that loses runs on. Among several that are ready, the
/// choice is random. If the task is cancelled, one of the branches gives that error.
template <Selectable... Operations>
  requires(sizeof...(Operations) > 0)
auto select(Operations&&... operations) {
  return SelectOperation<false, Operations...>(std::forward<Operations>(operations)...);
}

/// `select`, but it gives `std::nullopt` rather than wait.
template <Selectable... Operations>
  requires(sizeof...(Operations) > 0)
auto try_select(Operations&&... operations) {
  return SelectOperation<true, Operations...>(std::forward<Operations>(operations)...);
}

/// `select` over any number of operations of one type; it gives a `Selected`. A vector that is
/// moved in is used up. One that is borrowed is for jobs, whose losers can be awaited later.
template <Selectable Operation>
auto select(std::vector<Operation>&& operations) {
  return detail::select_in<false, Operation, std::vector<Operation>>(std::move(operations));
}
template <Selectable Operation>
  requires(!std::is_reference_v<detail::BranchAwaiter<Operation>>)
auto select(std::vector<Operation>& jobs) {
  return detail::select_in<false, Operation, std::vector<Operation>&>(jobs);
}
template <Selectable Operation>
auto try_select(std::vector<Operation>&& operations) {
  return detail::select_in<true, Operation, std::vector<Operation>>(std::move(operations));
}

/// A branch that takes part only if `enabled`, as a nil channel does not in Go. With every branch
/// off, `select` waits to be cancelled.
template <Selectable Operation>
Switched<Operation> when(bool enabled, Operation&& operation) {
  detail::check_is_new<Operation>();
  return {enabled, std::forward<Operation>(operation)};
}

}  // namespace netpark
