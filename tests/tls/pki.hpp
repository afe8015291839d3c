#pragma once

// Certificates that are made when a test runs, so that none ever expires by accident.

#include <chrono>
#include <cstdint>
#include <string>

#include <netpark/tls/options.hpp>

namespace netpark::test {

enum class KeyType : std::uint8_t { ecdsa, rsa, weak_rsa };

struct CertificateRequest {
  std::string common_name = "leaf";
  /// As OpenSSL's configuration spells them. There are none if it is empty.
  std::string names = "DNS:localhost,IP:127.0.0.1,IP:::1";
  /// Counted from now.
  std::chrono::seconds valid_from = -std::chrono::hours(1);
  std::chrono::seconds valid_until = std::chrono::hours(24);
  KeyType key = KeyType::ecdsa;
  bool is_authority = false;
  /// Its extended key usage, if any.
  std::string usage;
};

/// A certificate and its key, as PEM text.
struct KeyPair {
  static KeyPair new_root(const std::string& common_name = "root");
  [[nodiscard]] KeyPair issue(const CertificateRequest& request = {}) const;

  [[nodiscard]] tls::Identity identity() const {
    return {.certificate = as_roots(), .key = tls::Pem::text(key)};
  }
  [[nodiscard]] tls::Pem as_roots() const { return tls::Pem::text(certificate); }
  [[nodiscard]] std::string encrypted_key(const std::string& password) const;
  /// In the older form that names its type, such as `BEGIN EC PRIVATE KEY`.
  [[nodiscard]] std::string traditional_key(const std::string& password = "") const;

  std::string certificate;
  std::string key;
};

/// The root that `trusting_client` trusts, and a certificate of its for the loopback host.
const KeyPair& test_root();
const KeyPair& test_leaf();

}  // namespace netpark::test
