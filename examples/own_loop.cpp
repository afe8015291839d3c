// A line server in callback style, on a `Poller` and no runtime: what a task saves you from
// writing. It answers each line with its length. NETPARK_POLLER chooses the poller.

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <iostream>
#include <string>
#include <thread>
#include <unordered_map>
#include <utility>

#include <netpark/netpark.hpp>

#include "example.hpp"

namespace np = netpark;
using Interest = np::Poller::Interest;

constexpr std::size_t longest_line = std::size_t{64} * 1024;

class Client {
 public:
  explicit Client(int socket) : socket_(socket) {}
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { ::close(socket_); }

  /// Reads until the socket is empty, or until a write is partial: a client that does not read its
  /// answers gets no more. Returns what to wait for next, and `none` at the end.
  Interest on_ready() {
    for (std::array<char, 4096> bytes;;) {
      if (!flush()) return errno == EAGAIN ? Interest::write : Interest::none;
      const ssize_t count = ::recv(socket_, bytes.data(), bytes.size(), 0);
      if (count <= 0) return count < 0 && errno == EAGAIN ? Interest::read : Interest::none;
      input_.append(bytes.data(), static_cast<std::size_t>(count));
      answer_lines();
      if (input_.size() > longest_line) return Interest::none;
    }
  }

  Interest watched = Interest::read;

 private:
  void answer_lines() {
    std::size_t start = 0;
    for (std::size_t end = 0; (end = input_.find('\n', start)) != std::string::npos;
         start = end + 1) {
      output_ += std::to_string(end - start) + '\n';
    }
    input_.erase(0, start);
  }

  bool flush() {
    while (!output_.empty()) {
      const ssize_t count = ::send(socket_, output_.data(), output_.size(), MSG_NOSIGNAL);
      if (count < 0) return false;
      output_.erase(0, static_cast<std::size_t>(count));
    }
    return true;
  }

  int socket_;
  std::string input_;
  std::string output_;
};

/// A socket's token is its number, so a late event costs at most a call that would block.
class Server {
 public:
  Server(np::Poller& poller, int listener) : poller_(poller), listener_(listener) {}

  void turn() {
    const auto now = np::Clock::now();
    if (!accepting_ && now >= retry_at_) accepting_ = watch(listener_);
    const auto pause = accepting_ ? np::Poller::Timeout() : retry_at_ - now;
    for (const np::Poller::Event& event : poller_.wait(pause)) {
      const int socket = static_cast<int>(event.token);
      socket == listener_ ? on_connections() : on_ready(socket);
    }
  }

 private:
  bool watch(int socket) {
    return poller_.add(socket, static_cast<std::uint64_t>(socket), Interest::read).has_value();
  }

  void on_connections() {
    for (;;) {
      const int socket = ::accept(listener_, nullptr, nullptr);
      if (socket < 0) break;
      ::fcntl(socket, F_SETFL, O_NONBLOCK);
      clients_.try_emplace(socket, socket);
      if (!watch(socket)) clients_.erase(socket);
    }
    if (errno == EAGAIN) return;
    // No event says that descriptors are to be had again, so it tries after a pause.
    poller_.remove(listener_);
    accepting_ = false;
    retry_at_ = np::Clock::now() + std::chrono::milliseconds(20);
  }

  void on_ready(int socket) {
    const auto found = clients_.find(socket);
    if (found == clients_.end()) return;
    Client& client = found->second;
    const Interest next = client.on_ready();
    if (next == std::exchange(client.watched, next)) return;
    if (next != Interest::none &&
        poller_.modify(socket, static_cast<std::uint64_t>(socket), next)) {
      return;
    }
    poller_.remove(socket);
    clients_.erase(found);
  }

  np::Poller& poller_;
  int listener_;
  bool accepting_ = false;
  np::Clock::time_point retry_at_;
  std::unordered_map<int, Client> clients_;
};

int main(int argc, char** argv) {
  const auto listener = example::listen(argc, argv);
  if (!listener) return 1;
  const auto poller = np::Poller::open();

  const np::Signals signals({SIGINT, SIGTERM});
  std::atomic<bool> stopping = false;
  const std::jthread stopper([&] {
    (void)np::wait(signals.receive());
    stopping = true;
    poller->wake();
  });

  std::cout << listener->address() << '\n' << std::flush;
  Server server(*poller, static_cast<int>(listener->native_handle()));
  while (!stopping) server.turn();
}
