#include "scripted_server.hpp"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <future>
#include <list>
#include <utility>

namespace netpark::cli::test {
namespace {

Socket open_socket() {
  return Socket(Descriptor(checked(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket")));
}

sockaddr_in loopback(int port) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  address.sin_port = htons(static_cast<std::uint16_t>(port));
  return address;
}

sockaddr* generic(sockaddr_in& address) { return reinterpret_cast<sockaddr*>(&address); }

}  // namespace

Socket Socket::bound() {
  Socket socket = open_socket();
  sockaddr_in address = loopback(0);
  checked(::bind(socket.descriptor(), generic(address), sizeof address), "bind");
  return socket;
}

Socket Socket::connected_to(const std::string& address) {
  Socket socket = open_socket();
  sockaddr_in target = loopback(std::stoi(address.substr(address.rfind(':') + 1)));
  checked(::connect(socket.descriptor(), generic(target), sizeof target), "connect");
  return socket;
}

std::string Socket::local_address() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  checked(::getsockname(descriptor(), generic(address), &size), "getsockname");
  return "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
}

std::string Socket::remote_host() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  checked(::getpeername(descriptor(), generic(address), &size), "getpeername");
  std::array<char, INET_ADDRSTRLEN> text{};
  return ::inet_ntop(AF_INET, &address.sin_addr, text.data(), text.size());
}

std::string Socket::read(std::size_t size) const {
  std::string bytes(size, '\0');
  for (std::size_t filled = 0; filled < size;) {
    const auto count = ::recv(descriptor(), &bytes[filled], size - filled, 0);
    if (count <= 0) return {};
    filled += static_cast<std::size_t>(count);
  }
  return bytes;
}

void Socket::write(std::string_view bytes) const {
  ::send(descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

void Socket::drain() const {
  while (!read(1024).empty()) {
  }
}

ScriptedServer::ScriptedServer(std::function<void(const Socket&)> script)
    : script_(std::move(script)) {
  checked(::listen(listener_.descriptor(), SOMAXCONN), "listen");
  acceptor_ = std::jthread([this] { accept_until_shut_down(); });
}

ScriptedServer::~ScriptedServer() { ::shutdown(listener_.descriptor(), SHUT_RDWR); }

void ScriptedServer::accept_until_shut_down() {
  std::list<std::future<void>> connections;
  for (;;) {
    Descriptor accepted(::accept4(listener_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC));
    if (accepted.get() < 0) return;
    ++accepted_;
    connections.remove_if([](const std::future<void>& connection) {
      return connection.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    auto serve = [this](Descriptor descriptor) { script_(Socket(std::move(descriptor))); };
    connections.push_back(std::async(std::launch::async, serve, std::move(accepted)));
  }
}

}  // namespace netpark::cli::test
