#pragma once

// The protection of TLS 1.3's records in one direction: RFC 8446, sections 5.2, 5.3, 7.2 and 7.3.
// The ciphers and the derivation of keys are libcrypto's.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tls/openssl.hpp"
#include "tls/traffic_secrets.hpp"

namespace netpark::tls::detail {

enum class ContentType : std::uint8_t { padding = 0, alert = 21, handshake = 22, data = 23 };

inline constexpr std::size_t record_header_size = 5;

/// The size, header included, of the record that starts with `header`.
inline std::size_t announced_size(const std::byte* header) noexcept {
  return record_header_size + (std::to_integer<std::size_t>(header[3]) << 8) +
         std::to_integer<std::size_t>(header[4]);
}

/// Its methods throw `std::bad_alloc` if libcrypto fails, and it is then of no more use.
class RecordCipher {
 public:
  enum class Use : std::uint8_t { open, seal };

  static constexpr std::size_t tag_size = 16;
  /// What a record adds to its content, with no padding: a header, the type and a tag.
  static constexpr std::size_t overhead = record_header_size + 1 + tag_size;

  /// `used` is how many records `secret` has protected already.
  RecordCipher(Use use, const SSL_CIPHER& suite, const Secret& secret, std::uint64_t used = 0);

  /// Writes `overhead + content.size()` bytes to `record`.
  void seal(ContentType type, std::span<const std::byte> content, std::byte* record);
  /// Writes what is between a record's header and its tag, which has content, type and padding.
  /// False if it is not genuine, and what was written must not be used.
  [[nodiscard]] bool open(std::span<const std::byte> record, std::byte* inner);
  /// Moves on to the next secret.
  void update();
  /// It is then of no more use.
  void forget_keys() noexcept;

  [[nodiscard]] std::uint64_t records() const noexcept { return sequence_; }

 private:
  [[nodiscard]] Secret expand(std::string_view label, std::size_t size) const;
  void derive_keys();
  void begin_record(const std::byte* header);
  void transform(std::span<const std::byte> from, std::byte* to);

  Owned<EVP_CIPHER_CTX> context_;
  std::uint64_t sequence_;
  std::array<unsigned char, 12> base_nonce_{};
  const EVP_MD* digest_;
  Secret secret_;
};

}  // namespace netpark::tls::detail
