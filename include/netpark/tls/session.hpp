#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <netpark/base/error.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/tls/options.hpp>

namespace netpark::tls {

struct Certificate {
  /// Distinguished names, such as `CN=example.com,O=Example`.
  std::string subject;
  std::string issuer;
  /// The subject's alternative names.
  std::vector<std::string> dns_names;
  std::vector<std::string> ip_addresses;
  std::vector<std::string> uris;
  std::chrono::sys_seconds not_before;
  std::chrono::sys_seconds not_after;
  /// The SHA-256 digest of its DER form, in lower-case hexadecimal.
  std::string fingerprint;
  std::string pem;
};

/// What a handshake settled.
struct Info {
  Version version{};
  /// The standard name, such as `TLS_AES_128_GCM_SHA256`.
  std::string cipher;
  /// Empty if no protocol was agreed.
  std::string alpn;
  /// The name that the client asked for. On a server, it is empty if the client sent none.
  std::string server_name;
  bool resumed = false;
  /// It has been verified, unless `insecure_skip_verify` is set.
  std::optional<Certificate> peer_certificate;
};

/// Nothing if `conn` is not a TLS connection. It works after `close` too.
[[nodiscard]] std::optional<Info> info(const Conn& conn);

/// Replaces the keys of both directions, without waiting. Fails as `try_write` does, or with
/// `std::errc::operation_not_supported` if `conn` is not TLS 1.3.
Result<void> update_keys(const Conn& conn);

}  // namespace netpark::tls
