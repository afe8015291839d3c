#pragma once

#include <chrono>
#include <cstddef>
#include <list>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "tls/openssl.hpp"

namespace netpark::tls::detail {

/// A client's newest session with each server. When it is full, the oldest gives way.
///
/// Sessions go in and out as copies, since OpenSSL changes those that a connection uses.
class SessionCache {
 public:
  using WallClock = std::chrono::system_clock;

  /// Whatever a server says of its ticket: RFC 8446, section 4.6.1.
  static constexpr std::chrono::days longest_life{7};

  explicit SessionCache(std::size_t capacity) noexcept : capacity_(capacity) {}

  void store(const std::string& server, const SSL_SESSION& session);
  /// Null if there is none.
  Owned<SSL_SESSION> find(const std::string& server, WallClock::time_point now = WallClock::now());
  void forget(const std::string& server) noexcept;

 private:
  struct Entry {
    std::string server;
    Owned<SSL_SESSION> session;
    WallClock::time_point expiry;
  };

  void forget_locked(std::string_view server) noexcept;

  const std::size_t capacity_;
  std::mutex mutex_;
  std::list<Entry> entries_;  // The oldest first.
  std::unordered_map<std::string_view, std::list<Entry>::iterator> by_server_;
};

}  // namespace netpark::tls::detail
