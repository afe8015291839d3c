#pragma once

// A `select` waits twice. First it starts its branches, in random order, and parks until one has
// claimed the selection and completed. Then it cancels the others, and parks again until the last
// of them has let go of the frame; usually they all do so at once.

#include <atomic>
#include <cstddef>
#include <span>

#include <netpark/runtime/detail/wait.hpp>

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

  /// It is awaited until `is_over`.
  [[nodiscard]] bool is_over() const noexcept { return phase_ == Phase::over; }
  /// Null if there is none.
  [[nodiscard]] const Branch* winning_branch() const noexcept { return winning_branch_; }

  bool await_ready() noexcept;
  bool start() noexcept override;
  void cancel(Errc reason) noexcept override;
  void await_resume() noexcept;

 private:
  enum class Phase : unsigned char { racing, settling, over };

  bool start_branches() noexcept;
  bool settle() noexcept;
  void on_complete(Wait& branch) noexcept override;

  std::span<Branch> branches_;
  const Branch* winning_branch_ = nullptr;
  /// Losers subtract one as they complete, and `settle` adds their number. Whoever makes it zero
  /// after that ends the race.
  std::atomic<std::ptrdiff_t> unsettled_{0};
  std::size_t started_ = 0;
  Phase phase_ = Phase::racing;
};

}  // namespace netpark::detail
