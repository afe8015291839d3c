// A TCP echo server in each of the classic ways to wait for many connections: models-echo MODEL
//
// Each is written as the textbooks have it, with no call that it does not need. A reply is sent by
// a blocking call, so a peer that does not read would stall a loop: these are yardsticks, not
// servers to deploy.

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <iostream>
#include <span>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <vector>

#include "../listen.hpp"

namespace {

using peers::check_errno;

constexpr std::size_t read_size = 4096;

enum class Outcome : std::uint8_t { echoed, drained, ended };

Outcome reply(ssize_t received, auto send) {
  if (received < 0 && errno == EAGAIN) return Outcome::drained;
  const bool echoed = received > 0 && send(static_cast<std::size_t>(received)) == received;
  return echoed ? Outcome::echoed : Outcome::ended;
}

Outcome echo_once(int socket, int flags) {
  std::array<char, read_size> buffer;
  return reply(recv(socket, buffer.data(), buffer.size(), flags),
               [&](std::size_t size) { return send(socket, buffer.data(), size, 0); });
}

// Ways to serve a connection that may have bytes. Each says whether it is still open.

bool read_once(int socket) { return echo_once(socket, MSG_DONTWAIT) != Outcome::ended; }

bool read_until_drained(int socket) {
  Outcome outcome = Outcome::echoed;
  while (outcome == Outcome::echoed) outcome = echo_once(socket, MSG_DONTWAIT);
  return outcome == Outcome::drained;
}

/// Scatters into a header and a body, and gathers the two again. There must be bytes, or an end.
bool read_vectored(int socket) {
  std::array<char, 16> header;
  std::array<char, read_size> body;
  std::array<iovec, 2> pieces{{{header.data(), header.size()}, {body.data(), body.size()}}};
  const auto send = [&](std::size_t size) {
    pieces[0].iov_len = std::min(size, header.size());
    pieces[1].iov_len = size - pieces[0].iov_len;
    return writev(socket, pieces.data(), pieces.size());
  };
  return reply(readv(socket, pieces.data(), pieces.size()), send) != Outcome::ended;
}

void set_non_blocking(int listener) {
  check_errno(fcntl(listener, F_SETFL, O_NONBLOCK) == 0, "fcntl");
}

/// Returns only if the listener is non-blocking, and its queue is empty.
void accept_all(int listener, auto take) {
  for (int socket = 0; (socket = accept(listener, nullptr, nullptr)) >= 0;) take(socket);
  check_errno(errno == EAGAIN, "accept");
}

/// Serves a connection, and closes it if it has ended; says whether it did.
bool serve_or_close(int socket, bool (*serve)(int) = read_once) {
  if (serve(socket)) return false;
  close(socket);
  return true;
}

void thread_per_connection(int listener) {
  accept_all(listener, [](int socket) {
    std::thread([socket] {
      while (echo_once(socket, 0) == Outcome::echoed) {
      }
      close(socket);
    }).detach();
  });
}

void busy_polling(int listener) {
  set_non_blocking(listener);
  for (std::vector<int> sockets;;) {
    accept_all(listener, [&](int socket) { sockets.push_back(socket); });
    std::erase_if(sockets, [](int socket) { return serve_or_close(socket); });
  }
}

void with_select(int listener) {
  set_non_blocking(listener);
  fd_set watched{};
  FD_SET(listener, &watched);
  for (int highest = listener;;) {
    fd_set ready = watched;
    if (select(highest + 1, &ready, nullptr, nullptr, nullptr) < 0) continue;
    for (int socket = listener + 1; socket <= highest; ++socket) {
      if (FD_ISSET(socket, &ready) && serve_or_close(socket)) FD_CLR(socket, &watched);
    }
    if (!FD_ISSET(listener, &ready)) continue;
    accept_all(listener, [&](int socket) {
      if (socket >= FD_SETSIZE) throw std::runtime_error("select cannot watch that many");
      FD_SET(socket, &watched);
      highest = std::max(highest, socket);
    });
  }
}

void with_poll(int listener) {
  set_non_blocking(listener);
  for (std::vector<pollfd> watched{{listener, POLLIN, 0}};;) {
    if (poll(watched.data(), watched.size(), -1) < 0) continue;
    std::erase_if(watched, [listener](const pollfd& entry) {
      return entry.revents != 0 && entry.fd != listener && serve_or_close(entry.fd);
    });
    if (watched.front().revents == 0) continue;
    accept_all(listener, [&](int socket) { watched.push_back({socket, POLLIN, 0}); });
  }
}

template <std::uint32_t events, bool (*serve)(int)>
void with_epoll(int listener) {
  set_non_blocking(listener);
  const int epoll = epoll_create1(0);
  const auto watch = [epoll](int socket) {
    epoll_event event{.events = events, .data = {.fd = socket}};
    check_errno(epoll_ctl(epoll, EPOLL_CTL_ADD, socket, &event) == 0, "epoll_ctl");
  };
  watch(listener);
  for (std::array<epoll_event, 256> ready;;) {
    const int count = std::max(epoll_wait(epoll, ready.data(), ready.size(), -1), 0);
    for (const epoll_event& event : std::span(ready).first(static_cast<std::size_t>(count))) {
      const int socket = event.data.fd;
      socket == listener ? accept_all(listener, watch) : (void)serve_or_close(socket, serve);
    }
  }
}

struct Model {
  std::string_view name;
  void (*run)(int listener);
};

constexpr auto models = std::to_array<Model>({
    {"threads", thread_per_connection},
    {"busy-poll", busy_polling},
    {"select", with_select},
    {"poll", with_poll},
    {"epoll-lt", with_epoll<EPOLLIN, read_once>},
    {"epoll-et", with_epoll<EPOLLIN | EPOLLET, read_until_drained>},
    {"readv-writev", with_epoll<EPOLLIN, read_vectored>},
});

}  // namespace

int main(int argc, char** argv) try {
  const auto* model = std::ranges::find(models, argc == 2 ? argv[1] : "", &Model::name);
  if (model == models.end()) {
    std::cerr << "usage: models-echo MODEL, which is one of:";
    for (const Model& known : models) std::cerr << ' ' << known.name;
    std::cerr << '\n';
    return 2;
  }
  std::signal(SIGPIPE, SIG_IGN);
  model->run(peers::listen_and_announce());
} catch (const std::exception& error) {
  std::cerr << "models-echo: " << error.what() << '\n';
  return 1;
}
