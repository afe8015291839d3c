#pragma once

#include <cxxabi.h>

#include <cstring>

namespace netpark::detail {

/// The exceptions that a thread is handling or unwinding for, as section 2.2.2 of the Itanium C++
/// ABI lays them out. A fiber can wait in a handler or a destructor, so each needs its own.
class ExceptionState {
 public:
  void swap_with_thread() noexcept {
    void* of_thread = abi::__cxa_get_globals();
    const Globals ours = globals_;
    std::memcpy(&globals_, of_thread, sizeof(Globals));
    std::memcpy(of_thread, &ours, sizeof(Globals));
  }

 private:
  struct Globals {
    void* caught;
    unsigned uncaught;
#ifdef __ARM_EABI_UNWINDER__
    void* propagating;
#endif
  };

  Globals globals_{};
};

}  // namespace netpark::detail
