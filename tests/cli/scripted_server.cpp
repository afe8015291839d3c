#include "scripted_server.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <future>
#include <list>
#include <utility>

#include "sys/native.hpp"

namespace netpark::cli::test {
namespace {

using sys::number_of;

#ifdef MSG_NOSIGNAL
constexpr int without_a_signal = MSG_NOSIGNAL;
#else
constexpr int without_a_signal = 0;
#endif

void check(int result, const char* call) {
  if (result != 0) sys::throw_last_error(call);
}

/// A child that inherited it would keep its connection open.
template <class Number>
sys::OwnedHandle own(Number socket, const char* call) {
  sys::OwnedHandle owned = sys::own_or_throw(socket, call);
#ifdef FD_CLOEXEC
  ::fcntl(socket, F_SETFD, FD_CLOEXEC);
#endif
  return owned;
}

sys::OwnedHandle open_socket() {
  sys::start_sockets();
  return own(::socket(AF_INET, SOCK_STREAM, 0), "socket");
}

sockaddr_in loopback(int port) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  address.sin_port = htons(static_cast<std::uint16_t>(port));
  return address;
}

sockaddr* generic(sockaddr_in& address) { return reinterpret_cast<sockaddr*>(&address); }

/// A size that every system's calls take.
std::uint16_t for_one_call(std::size_t size) {
  return static_cast<std::uint16_t>(std::min<std::size_t>(size, UINT16_MAX));
}

}  // namespace

Socket Socket::bound() {
  sys::OwnedHandle socket = open_socket();
  sockaddr_in address = loopback(0);
  check(::bind(number_of(socket.get()), generic(address), sizeof address), "bind");
  return Socket(std::move(socket));
}

Socket Socket::connected_to(const std::string& address) {
  sys::OwnedHandle socket = open_socket();
  sockaddr_in target = loopback(std::stoi(address.substr(address.rfind(':') + 1)));
  check(::connect(number_of(socket.get()), generic(target), sizeof target), "connect");
  return Socket(std::move(socket));
}

void Socket::listen() const { check(::listen(number_of(handle_.get()), SOMAXCONN), "listen"); }

Socket Socket::accept() const {
  return Socket(own(::accept(number_of(handle_.get()), nullptr, nullptr), "accept"));
}

std::string Socket::local_address() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  check(::getsockname(number_of(handle_.get()), generic(address), &size), "getsockname");
  return "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
}

std::string Socket::remote_host() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  check(::getpeername(number_of(handle_.get()), generic(address), &size), "getpeername");
  std::array<char, INET_ADDRSTRLEN> text{};
  return ::inet_ntop(AF_INET, &address.sin_addr, text.data(), text.size());
}

std::string Socket::read(std::size_t size) const {
  std::string bytes(size, '\0');
  for (std::size_t filled = 0; filled < size;) {
    const auto count =
        ::recv(number_of(handle_.get()), &bytes[filled], for_one_call(size - filled), 0);
    if (count <= 0) return {};
    filled += static_cast<std::size_t>(count);
  }
  return bytes;
}

void Socket::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const auto count = ::send(number_of(handle_.get()), bytes.data(), for_one_call(bytes.size()),
                              without_a_signal);
    if (count <= 0) return;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void Socket::drain() const {
  while (!read(1024).empty()) {
  }
}

void Socket::close_write() const { sys::shut_down_sending(handle_.get()).value(); }

ScriptedServer::ScriptedServer(std::function<void(const Socket&)> script)
    : script_(std::move(script)) {
  listener_.listen();
  acceptor_ = std::jthread([this] { accept_until_stopped(); });
}

// A last connection is the one way to end a blocked accept that works on every system.
ScriptedServer::~ScriptedServer() {
  stopping_ = true;
  const Socket last = Socket::connected_to(address());
  acceptor_.join();
}

void ScriptedServer::accept_until_stopped() {
  std::list<std::future<void>> connections;
  for (Socket client = listener_.accept(); !stopping_; client = listener_.accept()) {
    ++accepted_;
    connections.remove_if([](const std::future<void>& connection) {
      return connection.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    const auto serve = [this](Socket&& given) { script_(Socket(std::move(given))); };
    connections.push_back(std::async(std::launch::async, serve, std::move(client)));
  }
}

}  // namespace netpark::cli::test
