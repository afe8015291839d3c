#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <system_error>
#include <utility>

#include <netpark/base/buffer.hpp>
#include <netpark/base/bytes.hpp>
#include <netpark/base/detail/pool.hpp>
#include <netpark/tls/session.hpp>

#include "tls/openssl.hpp"

namespace netpark::tls::detail {

class ClientSettings;
class ServerSettings;
class Settings;
struct ServerName;

/// One side of the protocol, with no I/O: it is fed ciphertext, and any call may leave some to be
/// sent. It holds buffers only while it is in the middle of a record. One thread uses it at a time.
class Engine : public netpark::detail::pool::Allocated {
 public:
  enum class Progress : std::uint8_t {
    made,
    needs_input,  ///< It has used up all that it was fed.
    ended,        ///< The peer's close alert has come.
    failed,       ///< For good, in both directions: see `failure`.
  };

  static constexpr std::size_t largest_record = SSL3_RT_MAX_PLAIN_LENGTH;

  explicit Engine(const std::shared_ptr<const ServerSettings>& settings);
  Engine(const std::shared_ptr<const ClientSettings>& settings, const ServerName& name,
         std::uint16_t port);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() = default;

  /// Only after `needs_input`.
  void feed(Buffer ciphertext) noexcept { input_ = std::move(ciphertext); }
  Buffer take_output() noexcept { return std::move(output_); }
  void discard_input() noexcept { input_ = {}; }

  Progress handshake() noexcept;
  /// Fills as much of `into` as it can, and adds that to `count`. It stops at `made` only for want
  /// of room.
  Progress decrypt(MutableBytes into, std::size_t& count) noexcept;
  /// `made` if there is a byte to decrypt.
  Progress peek() noexcept;
  /// No more than this can be decrypted without more input.
  [[nodiscard]] std::size_t most_to_decrypt() const noexcept {
    return std::min(swallowed_, largest_record) + input_.size();
  }
  /// Prepares for so many bytes to be encrypted, in full records.
  void reserve(std::size_t plaintext);
  /// All or nothing. It needs input while a handshake message of the peer's is half received.
  Progress encrypt(Bytes plaintext) noexcept;
  void say_goodbye() noexcept;
  /// Why it cannot, if so.
  std::error_code update_keys() noexcept;

  [[nodiscard]] std::error_code failure() const noexcept { return failure_; }
  [[nodiscard]] const std::string& session_key() const noexcept { return session_key_; }
  [[nodiscard]] Info info() const;

 private:
  void connect_bio();
  [[nodiscard]] bool has_said_goodbye() const noexcept;
  Progress setback(int result) noexcept;
  [[nodiscard]] Progress without_input() const noexcept;
  void make_room(std::size_t size);

  static int on_read(BIO* bio, char* into, std::size_t room, std::size_t* count) noexcept;
  static int on_write(BIO* bio, const char* bytes, std::size_t size, std::size_t* count) noexcept;

  std::shared_ptr<const Settings> settings_;
  std::string session_key_;  // A client's: `name:port`.
  Owned<SSL> ssl_;
  Buffer input_;
  Buffer output_;
  std::size_t swallowed_ = 0;  // At least as many bytes as OpenSSL has taken and not given back.
  std::error_code failure_;
  bool has_ended_ = false;
};

}  // namespace netpark::tls::detail
