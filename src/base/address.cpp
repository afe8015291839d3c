#include <netpark/base/address.hpp>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <optional>
#include <ostream>
#include <tuple>

#include "base/ip_text.hpp"
#include "base/os.hpp"
#include "base/text.hpp"

namespace netpark {
namespace {

constexpr std::array<std::uint8_t, 12> mapped_prefix = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
constexpr std::string_view unix_prefix = "unix:";

/// An interface's number or name; 0 if it is neither.
std::uint32_t parse_zone(std::string_view text) {
  if (const auto number = detail::parse_integer<std::uint32_t>(text)) return *number;
  return text.contains('\0') ? 0 : detail::os::interface_index(std::string(text));
}

std::unexpected<Error> refuse(Errc cause, std::string_view text) {
  return std::unexpected(Error(cause, "parse", Address::named(text)));
}

/// An IP address's text, in the making.
class IpText {
 public:
  void add(char character) noexcept { *end_++ = character; }
  void add_number(std::uint32_t number) noexcept {
    end_ = std::to_chars(end_, end_ + longest_number, number).ptr;
  }
  void add_host(const Address& address) noexcept {
    const bool is_ipv4 = address.family() == Address::Family::ipv4;
    end_ =
        is_ipv4 ? detail::write_ip(end_, address.ipv4()) : detail::write_ip(end_, address.ipv6());
    if (address.zone() == 0) return;
    add('%');
    add_number(address.zone());
  }

  [[nodiscard]] std::string string() const {
    return {room_.data(), static_cast<const char*>(end_)};
  }

 private:
  static constexpr std::size_t longest_number = 10;

  std::array<char, detail::longest_ip_text + sizeof("[%]:") + (2 * longest_number)> room_;
  char* end_ = room_.data();
};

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
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || text.ends_with(']'))
    return refuse(Errc::missing_port, text);
  const auto port = detail::parse_integer<std::uint16_t>(text.substr(colon + 1));
  if (!port) return refuse(Errc::invalid_port, text);

  const std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    const std::string_view inside = host.substr(1, host.size() - 2);
    const std::size_t percent = inside.find('%');
    const bool has_zone = percent != std::string_view::npos;
    const auto ip = detail::parse_ipv6(inside.substr(0, percent));
    const std::uint32_t zone = ip && has_zone ? parse_zone(inside.substr(percent + 1)) : 0;
    if (!ip || (has_zone && zone == 0)) return refuse(Errc::invalid_host, text);
    return Result<Address>(std::in_place, *ip, *port, zone);
  }
  if (host.empty()) return Address(Ipv6{}, *port);
  const auto ip = host == "localhost" ? Ipv4{127, 0, 0, 1} : detail::parse_ipv4(host);
  if (!ip) return refuse(Errc::invalid_host, text);
  return Result<Address>(std::in_place, *ip, *port);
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
  if (!is_ip()) return has_name() ? std::string(host_bytes()) : std::string();
  IpText text;
  text.add_host(*this);
  return text.string();
}

std::string Address::to_string() const {
  if (!is_ip()) {
    return std::string(family_ == Family::unix_socket ? unix_prefix : "") +
           detail::escape_controls(host());
  }
  IpText text;
  if (family_ == Family::ipv6) text.add('[');
  text.add_host(*this);
  if (family_ == Family::ipv6) text.add(']');
  text.add(':');
  text.add_number(port_);
  return text.string();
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
