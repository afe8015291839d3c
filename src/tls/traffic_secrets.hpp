#pragma once

#include <array>
#include <cstddef>

#include "tls/openssl.hpp"

namespace netpark::tls::detail {

/// Key material, which is wiped when it goes.
struct Secret {
  Secret() = default;
  Secret(const Secret&) = default;
  Secret& operator=(const Secret&) = default;
  ~Secret() { OPENSSL_cleanse(bytes.data(), bytes.size()); }

  std::array<unsigned char, 48> bytes{};  // As long as SHA-384's digest.
  std::size_t size = 0;
};

/// What a handshake of TLS 1.3 leaves for each side's application data.
struct TrafficSecrets {
  /// A key log's callback, for an `SSL` whose application data points to the place for them.
  static void collect(const SSL* ssl, const char* line) noexcept;

  [[nodiscard]] bool are_known() const noexcept { return client.size != 0 && server.size != 0; }

  Secret client;
  Secret server;
};

}  // namespace netpark::tls::detail
