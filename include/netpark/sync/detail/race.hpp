#pragma once

// A `select` waits twice. First it starts its branches, in random order, and parks until one has
// claimed the selection and completed. Then it cancels the others, and parks again until the last
// of them has let go of the frame; usually they all do so at once.

#include <atomic>
#include <cstddef>
#include <span>

#include <netpark/runtime/detail/wait.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark::detail {

struct Branch {
  Wait* wait;
  std::size_t index;
  bool enabled;
  bool started = false;
};

class Race final : public Wait, private Selection {
 public:
  /// An `impatient` race ends, with no winner, if no branch is ready.
  Race(std::span<Branch> branches, bool impatient) noexcept
      : Wait(WaitKind::select), Selection(impatient), branches_(branches) {}

  /// Shuffles the branches, and takes the first that is ready. If none is, await `run`.
  bool try_branches() noexcept;
  Task<> run();
  /// Null if there is none.
  [[nodiscard]] const Branch* winning_branch() const noexcept { return winning_branch_; }

  bool start() noexcept override;
  void cancel(Errc reason) noexcept override;
  void await_resume() const noexcept {}

 private:
  bool start_branches() noexcept;
  bool settle() noexcept;
  void on_complete(Wait& branch) noexcept override;

  std::span<Branch> branches_;
  const Branch* winning_branch_ = nullptr;
  /// Losers subtract one as they complete, and `settle` adds their number. Whoever makes it zero
  /// after that ends the race.
  std::atomic<std::ptrdiff_t> unsettled_{0};
  std::size_t started_ = 0;
  bool settling_ = false;
};

}  // namespace netpark::detail
