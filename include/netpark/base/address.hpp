#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

#include <netpark/base/error.hpp>

namespace netpark {

/// One end of a connection. It prints as `127.0.0.1:80`, `[::1]:80` or `unix:/run/app.sock`,
/// compares and hashes.
class Address {
 public:
  enum class Family : std::uint8_t { none, ipv4, ipv6, named, unix_socket };
  using Ipv4 = std::array<std::uint8_t, 4>;
  using Ipv6 = std::array<std::uint8_t, 16>;

  Address() = default;
  Address(Ipv4 ip, std::uint16_t port) noexcept;
  /// An IPv4-mapped address becomes the IPv4 address that it stands for.
  Address(Ipv6 ip, std::uint16_t port, std::uint32_t zone = 0) noexcept;

  /// Reads `1.2.3.4:80`, `[::1]:80`, `[fe80::1%eth0]:80`, `localhost:80` (as 127.0.0.1), `:80`
  /// (every interface, as `[::]:80`) or `unix:` and a path.
  static Result<Address> parse(std::string_view text);
  /// An address that is only a name, such as a pipe's.
  static Address named(std::string_view name);
  /// A Unix socket's. `@name` is in Linux's abstract namespace, and a socket that was never bound
  /// has an empty path.
  static Address unix_socket(std::string_view path);

  Address(const Address& other) noexcept;
  Address& operator=(const Address& other) noexcept;
  ~Address();

  [[nodiscard]] Family family() const noexcept { return family_; }
  [[nodiscard]] std::uint16_t port() const noexcept { return port_; }
  /// The index of the interface of a link-local IPv6 address, or 0.
  [[nodiscard]] std::uint32_t zone() const noexcept { return zone_; }
  /// The address's bytes in network order; zeros for any other family.
  [[nodiscard]] Ipv4 ipv4() const noexcept;
  [[nodiscard]] Ipv6 ipv6() const noexcept;

  /// The same IP address, with another port.
  [[nodiscard]] Address with_port(std::uint16_t port) const noexcept;

  [[nodiscard]] bool is_ip() const noexcept {
    return family_ == Family::ipv4 || family_ == Family::ipv6;
  }
  [[nodiscard]] bool is_loopback() const noexcept;
  [[nodiscard]] bool is_multicast() const noexcept;
  /// Whether this is `0.0.0.0` or `[::]`, which stand for every interface.
  [[nodiscard]] bool is_unspecified() const noexcept;

  /// The address without its port or brackets, or the path without `unix:`.
  [[nodiscard]] std::string host() const;
  /// Always one line: control characters in a name are escaped.
  [[nodiscard]] std::string to_string() const;
  [[nodiscard]] std::size_t hash() const noexcept;

  friend std::strong_ordering operator<=>(const Address& left, const Address& right) noexcept;
  friend bool operator==(const Address& left, const Address& right) noexcept {
    return std::is_eq(left <=> right);
  }
  friend std::ostream& operator<<(std::ostream& out, const Address& address);

 private:
  struct Name;
  union Host {
    Ipv6 ip{};
    Name* name;  // Null for an empty one.
  };

  Address(Family family, std::string_view name);

  [[nodiscard]] bool has_name() const noexcept { return family_ >= Family::named; }
  [[nodiscard]] std::string_view host_bytes() const noexcept;

  Host host_;
  std::uint32_t zone_ = 0;
  std::uint16_t port_ = 0;
  Family family_ = Family::none;
};

}  // namespace netpark

template <>
struct std::hash<netpark::Address> {
  std::size_t operator()(const netpark::Address& address) const noexcept { return address.hash(); }
};
