#include "poll/ring.hpp"

namespace netpark::poll {

// These kernels cannot take the calls of several sockets at once.
std::unique_ptr<Ring> Ring::open() { return nullptr; }

}  // namespace netpark::poll
