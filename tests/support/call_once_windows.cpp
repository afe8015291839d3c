// `std::call_once`, and so `std::future`, shares two thread-local variables with libstdc++. GCC
// built that library with emulated ones, which Clang's code cannot reach. These take their place.

#include <mutex>

#ifdef __GLIBCXX__
// NOLINTBEGIN
namespace std {

__thread void* __once_callable;
__thread void (*__once_call)();

extern "C" void __once_proxy() { __once_call(); }

}  // namespace std
// NOLINTEND
#endif
