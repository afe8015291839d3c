#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "tls/engine.hpp"
#include "tls/openssl.hpp"
#include "tls/traffic_secrets.hpp"

namespace netpark::tls::detail {

class ClientSettings;
class ServerSettings;
class Settings;
struct ServerName;

/// The whole protocol, by libssl. Every handshake is made by one.
class OpenSslEngine final : public Engine {
 public:
  explicit OpenSslEngine(const std::shared_ptr<const ServerSettings>& settings);
  OpenSslEngine(const std::shared_ptr<const ClientSettings>& settings, const ServerName& name,
                std::uint16_t port, std::uint64_t records_per_key = most_records_per_key);

  /// Its output must be taken after each call.
  Progress handshake() noexcept;
  /// The engine that carries on after the handshake: `finished` itself, or a `RecordEngine`.
  static std::unique_ptr<Engine> successor_of(std::unique_ptr<OpenSslEngine> finished);
  [[nodiscard]] const std::string& session_key() const noexcept { return session_key_; }

  Progress peek() noexcept override;
  Progress decrypt(MutableBytes into, std::size_t& count) noexcept override;
  Progress decrypt_all(Buffer& plaintext) override;
  Progress encrypt(Bytes plaintext) noexcept override;
  void say_goodbye() noexcept override;
  std::error_code update_keys() noexcept override;
  [[nodiscard]] Info info() const override;

 private:
  void connect_bio();
  Progress setback(int result) noexcept;
  void free_idle_buffers() noexcept;
  void replace_worn_key() noexcept;
  [[nodiscard]] Progress outlook() const noexcept;
  [[nodiscard]] bool has_said_goodbye() const noexcept;

  static int on_read(BIO* bio, char* into, std::size_t room, std::size_t* count) noexcept;
  static int on_write(BIO* bio, const char* bytes, std::size_t size, std::size_t* count) noexcept;

  std::shared_ptr<const Settings> settings_;
  std::string session_key_;  // A client's: `name:port`.
  TrafficSecrets secrets_;   // A server's.
  Owned<SSL> ssl_;
  std::size_t swallowed_ = 0;  // At least as many bytes as OpenSSL has taken and not given back.
  std::uint64_t ticket_records_ = 0;
  const std::uint64_t records_per_key_ = most_records_per_key;
  std::uint64_t records_under_key_ = 0;
};

}  // namespace netpark::tls::detail
