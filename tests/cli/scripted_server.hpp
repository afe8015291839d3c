#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "sys/socket.hpp"

// Plain blocking sockets, so that the command is checked by code that shares nothing with it.

namespace netpark::cli::test {

/// A TCP socket on loopback.
class Socket {
 public:
  /// Holds a free port without listening, so that connections to it are refused.
  static Socket bound();
  static Socket connected_to(const std::string& address);

  void listen() const;
  [[nodiscard]] Socket accept() const;

  [[nodiscard]] std::string local_address() const;
  [[nodiscard]] std::string remote_host() const;

  /// Exactly `size` bytes, or an empty string if the connection ends first.
  [[nodiscard]] std::string read(std::size_t size) const;

  /// Ignores a failure, which the next read reports.
  void write(std::string_view bytes) const;

  /// Discards input until the peer closes.
  void drain() const;

  void close_write() const;

 private:
  explicit Socket(sys::OwnedHandle handle) : handle_(std::move(handle)) {}

  sys::OwnedHandle handle_;
};

/// Runs `script` on a thread of its own for each connection, which closes when it returns.
class ScriptedServer {
 public:
  explicit ScriptedServer(std::function<void(const Socket&)> script);
  ScriptedServer(const ScriptedServer&) = delete;
  ScriptedServer& operator=(const ScriptedServer&) = delete;
  ScriptedServer(ScriptedServer&&) = delete;
  ScriptedServer& operator=(ScriptedServer&&) = delete;
  ~ScriptedServer();

  [[nodiscard]] std::string address() const { return listener_.local_address(); }
  [[nodiscard]] std::size_t accepted() const { return accepted_; }

 private:
  void accept_until_stopped();

  std::function<void(const Socket&)> script_;
  Socket listener_ = Socket::bound();
  std::atomic<std::size_t> accepted_ = 0;
  std::atomic<bool> stopping_ = false;
  std::jthread acceptor_;
};

}  // namespace netpark::cli::test
