#include <netpark/base/address.hpp>

#include <algorithm>
#include <atomic>
#include <ostream>
#include <tuple>

#include "base/os.hpp"
#include "base/text.hpp"

namespace netpark {
namespace {

constexpr std::array<std::uint8_t, 12> mapped_prefix = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
constexpr std::string_view unix_prefix = "unix:";

std::optional<Address> parse_ipv6_host(std::string_view host, std::uint16_t port) {
  const std::size_t percent = host.find('%');
  const auto ip = detail::os::parse_ipv6(std::string(host.substr(0, percent)));
  if (!ip) return std::nullopt;
  if (percent == std::string_view::npos) return Address(*ip, port);

  const std::string name(host.substr(percent + 1));
  const auto number = detail::parse_integer<std::uint32_t>(name);
  const std::uint32_t zone = number ? *number : detail::os::interface_index(name);
  return zone != 0 ? std::optional(Address(*ip, port, zone)) : std::nullopt;
}

std::optional<Address> parse_host(std::string_view host, std::uint16_t port) {
  if (host.contains('\0')) return std::nullopt;
  if (host.empty()) return Address(Address::Ipv6{}, port);
  if (host == "localhost") return Address(Address::Ipv4{127, 0, 0, 1}, port);
  if (host.starts_with('[') && host.ends_with(']')) {
    return parse_ipv6_host(host.substr(1, host.size() - 2), port);
  }
  const auto ip = detail::os::parse_ipv4(std::string(host));
  return ip ? std::optional(Address(*ip, port)) : std::nullopt;
}

}  // namespace

struct Address::Name {
  std::atomic<std::size_t> owners;
  std::string text;
};

Address::Address(Ipv4 ip, std::uint16_t port) noexcept : port_(port), family_(Family::ipv4) {
  std::ranges::copy(ip, host_.ip.begin());
}

Address::Address(Ipv6 ip, std::uint16_t port, std::uint32_t zone) noexcept : port_(port) {
  if (std::equal(mapped_prefix.begin(), mapped_prefix.end(), ip.begin())) {
    family_ = Family::ipv4;
    std::copy(ip.begin() + mapped_prefix.size(), ip.end(), host_.ip.begin());
  } else {
    family_ = Family::ipv6;
    host_.ip = ip;
    zone_ = zone;
  }
}

Result<Address> Address::parse(std::string_view text) {
  if (text.starts_with(unix_prefix)) return unix_socket(text.substr(unix_prefix.size()));
  const auto failure = [text](Errc cause) {
    return std::unexpected(Error(cause, "parse", named(text)));
  };
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || text.ends_with(']')) return failure(Errc::missing_port);
  const auto port = detail::parse_integer<std::uint16_t>(text.substr(colon + 1));
  if (!port) return failure(Errc::invalid_port);
  const auto address = parse_host(text.substr(0, colon), *port);
  if (!address) return failure(Errc::invalid_host);
  return *address;
}

Address::Address(Family family, std::string_view name) : family_(family) {
  host_.name = name.empty() ? nullptr : new Name{1, std::string(name)};
}

Address Address::named(std::string_view name) { return {Family::named, name}; }
Address Address::unix_socket(std::string_view path) { return {Family::unix_socket, path}; }

Address::Address(const Address& other) noexcept
    : host_(other.host_), zone_(other.zone_), port_(other.port_), family_(other.family_) {
  if (!has_name() || host_.name == nullptr) return;
  host_.name->owners.fetch_add(1, std::memory_order_relaxed);
}

Address& Address::operator=(const Address& other) noexcept {
  Address copy(other);
  std::swap(host_, copy.host_);
  std::swap(family_, copy.family_);
  zone_ = copy.zone_;
  port_ = copy.port_;
  return *this;
}

Address::~Address() {
  if (!has_name() || host_.name == nullptr) return;
  if (host_.name->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete host_.name;
}

Address::Ipv4 Address::ipv4() const noexcept {
  Ipv4 ip{};
  if (family_ == Family::ipv4) std::copy_n(host_.ip.begin(), ip.size(), ip.begin());
  return ip;
}

Address::Ipv6 Address::ipv6() const noexcept { return family_ == Family::ipv6 ? host_.ip : Ipv6{}; }

Address Address::with_port(std::uint16_t port) const noexcept {
  Address other = *this;
  if (is_ip()) other.port_ = port;
  return other;
}

bool Address::is_loopback() const noexcept {
  return ipv4()[0] == 127 || ipv6() == Ipv6{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};
}

bool Address::is_multicast() const noexcept { return ipv4()[0] >> 4 == 0xe || ipv6()[0] == 0xff; }

bool Address::is_unspecified() const noexcept { return is_ip() && host_.ip == Ipv6{}; }

std::string Address::host() const {
  switch (family_) {
    case Family::ipv4:
      return detail::os::to_string(ipv4());
    case Family::ipv6:
      return detail::os::to_string(ipv6()) + (zone_ != 0 ? '%' + std::to_string(zone_) : "");
    case Family::named:
    case Family::unix_socket:
      return std::string(host_bytes());
    case Family::none:
      break;
  }
  return {};
}

std::string Address::to_string() const {
  if (family_ == Family::ipv4) return host() + ':' + std::to_string(port_);
  if (family_ == Family::ipv6) return '[' + host() + "]:" + std::to_string(port_);
  return std::string(family_ == Family::unix_socket ? unix_prefix : "") +
         detail::escape_controls(host());
}

std::string_view Address::host_bytes() const noexcept {
  if (has_name()) return host_.name != nullptr ? host_.name->text : std::string_view();
  return {reinterpret_cast<const char*>(host_.ip.data()), host_.ip.size()};
}

std::size_t Address::hash() const noexcept {
  return std::hash<std::string_view>()(host_bytes()) + port_;
}

std::strong_ordering operator<=>(const Address& left, const Address& right) noexcept {
  const auto key = [](const Address& address) {
    return std::tuple(address.family_, address.host_bytes(), address.zone_, address.port_);
  };
  return key(left) <=> key(right);
}

std::ostream& operator<<(std::ostream& out, const Address& address) {
  return out << address.to_string();
}

}  // namespace netpark
