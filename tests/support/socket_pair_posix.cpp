#include <fcntl.h>

#include <array>

#include "support/socket_pair.hpp"
#include "sys/posix.hpp"

namespace netpark::test {

// Unix sockets, so that what one sends has arrived when the call returns.
std::pair<sys::OwnedHandle, sys::OwnedHandle> socket_pair() {
  std::array ends = {-1, -1};
  ::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  for (const int end : ends) ::fcntl(end, F_SETFL, O_NONBLOCK);
  return {sys::own_or_throw(ends[0], "socketpair"), sys::own_or_throw(ends[1], "socketpair")};
}

}  // namespace netpark::test
