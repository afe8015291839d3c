#include <netpark/net/dial.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "net/connect.hpp"
#include "net/happy_eyeballs.hpp"
#include "net/host_name.hpp"

namespace netpark {
namespace {

using Family = Address::Family;

std::vector<Family> families_to_try(std::string_view name, const Address& local) {
  if (local.family() != Family::none) return {local.family()};
  // `listen("localhost:80")` takes 127.0.0.1, and ::1 may be another program's.
  if (detail::is_local_name(name)) return {Family::ipv4, Family::ipv6};
  return {Family::ipv6, Family::ipv4};
}

Task<Result<Conn>> dial_name(const std::string& name, std::uint16_t port,
                             const DialOptions& options) {
  const auto connect = [each = DialOptions{.local = options.local, .socket = options.socket}](
                           const Address& address) { return detail::connect(address, each); };
  return detail::race_to_connect({.host = name,
                                  .port = port,
                                  .families = families_to_try(name, options.local),
                                  .resolver = options.resolver,
                                  .connect = connect});
}

Task<Result<Conn>> refuse(std::error_code cause, Address text) {
  co_return std::unexpected(Error(cause, "dial", text));
}

}  // namespace

Task<Result<Conn>> dial(std::string_view address, const DialOptions& options) {
  const Result<Address> parsed = Address::parse(address);
  if (parsed && !address.starts_with("localhost:")) return dial(*parsed, options);

  const std::size_t colon = address.rfind(':');
  const auto port = detail::parse_integer<std::uint16_t>(address.substr(colon + 1));
  if (!parsed && (parsed.error() != Errc::invalid_host || !port)) {
    return refuse(parsed.error().code(), parsed.error().address());
  }
  const std::optional<std::string> name = detail::parse_host_name(address.substr(0, colon));
  if (!name || !port) return refuse(Errc::invalid_name, Address::named(address));
  return dial_name(*name, *port, options);
}

Task<Result<Conn>> dial(const Address& address, const DialOptions& options) {
  if (address.is_unspecified()) return dial_name("localhost", address.port(), options);
  return detail::connect(address, options);
}

}  // namespace netpark
