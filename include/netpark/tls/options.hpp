#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <netpark/runtime/clock.hpp>

namespace netpark::tls {

enum class Version : std::uint8_t { tls_1_2, tls_1_3 };

/// Certificates or a key in PEM form: the name of a file, or else `Pem::text`.
class Pem {
 public:
  Pem() = default;
  Pem(std::string path) : source_(std::move(path)) {}
  Pem(const char* path) : source_(path) {}
  Pem(const std::filesystem::path& path) : source_(path.string()) {}

  static Pem text(std::string contents) {
    Pem pem(std::move(contents));
    pem.is_file_ = false;
    return pem;
  }

  /// Whether none was given. An empty text is one, and fails to load.
  [[nodiscard]] bool empty() const noexcept { return is_file_ && source_.empty(); }
  [[nodiscard]] bool is_file() const noexcept { return is_file_; }
  /// The path, or the text.
  [[nodiscard]] const std::string& source() const noexcept { return source_; }

 private:
  std::string source_;
  bool is_file_ = true;
};

/// A certificate, and the key that proves it ours.
struct Identity {
  /// With the intermediate certificates that lead to a root.
  Pem certificate;
  /// If it is empty, the key is in `certificate`.
  Pem key;
  /// For an encrypted key.
  std::string password;
};

inline constexpr std::chrono::seconds default_handshake_timeout{10};

struct ServerOptions {
  /// At least one. A client gets the one that covers the name it asks for, or else the first.
  std::vector<Identity> identities;
  /// Application protocols, the most preferred first. A client that offers only others is refused.
  std::vector<std::string> alpn;
  /// If it is given, clients must show a certificate that leads to one of these.
  Pem client_roots;
  /// Lets in a client that shows none. One that shows a bad one is still refused.
  bool client_certificate_optional = false;
  Version min_version = Version::tls_1_2;
  Version max_version = Version::tls_1_3;
  /// Whether clients get tickets to resume with. The server stores nothing for them.
  bool resumption = true;
  Clock::duration handshake_timeout = default_handshake_timeout;
  /// After a handshake of TLS 1.3, netpark frames the records itself, with OpenSSL's ciphers.
  /// Without it libssl does, which takes more time and memory.
  bool fast_records = true;
};

struct ClientOptions {
  /// The certificates to trust, in place of the system's.
  Pem roots;
  /// Application protocols to offer, the most preferred first.
  std::vector<std::string> alpn;
  /// For a server that asks for a certificate.
  Identity identity;
  Version min_version = Version::tls_1_2;
  Version max_version = Version::tls_1_3;
  /// How many servers' sessions to keep for resuming. With 0, it never resumes.
  std::size_t session_cache_size = 256;
  Clock::duration handshake_timeout = default_handshake_timeout;
  /// Accepts any certificate, so that anyone on the path can read and change the traffic.
  bool insecure_skip_verify = false;
};

}  // namespace netpark::tls
