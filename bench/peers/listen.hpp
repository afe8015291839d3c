#pragma once

// What the servers that are written on bare system calls share.

#include <arpa/inet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cerrno>
#include <iostream>
#include <system_error>

namespace peers {

inline void check_errno(bool succeeded, const char* call) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), call);
}

inline int listen_and_announce() {
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  check_errno(listener >= 0, "socket");
  const int on = 1;  // Accepted sockets inherit the option.
  check_errno(setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0, "setsockopt");

  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* generic_address = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  check_errno(bind(listener, generic_address, size) == 0, "bind");
  check_errno(listen(listener, SOMAXCONN) == 0, "listen");
  check_errno(getsockname(listener, generic_address, &size) == 0, "getsockname");
  std::cout << "listening on 127.0.0.1:" << ntohs(address.sin_port) << '\n' << std::flush;
  return listener;
}

}  // namespace peers
