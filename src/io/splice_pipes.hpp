#pragma once

#include <cstddef>

#include "sys/splice.hpp"

namespace netpark::detail {

/// One copy's access to the process's pool of kernel pipes. The pool keeps no more pipes than it
/// has users, so a process that has stopped copying holds none.
class SplicePipes {
 public:
  static constexpr std::size_t most_pipes = 128;

  SplicePipes();
  SplicePipes(const SplicePipes&) = delete;
  SplicePipes& operator=(const SplicePipes&) = delete;
  /// A pipe that is still borrowed may hold bytes, and is closed.
  ~SplicePipes();

  /// False if the pool is used up, or the system gives no pipe.
  [[nodiscard]] bool borrow() noexcept;
  [[nodiscard]] const sys::SplicePipe& borrowed() const noexcept { return borrowed_; }
  /// It must be empty.
  void give_back() noexcept;

 private:
  sys::SplicePipe borrowed_;
};

}  // namespace netpark::detail
