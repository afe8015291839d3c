#include <netpark/net/dial.hpp>

#include <utility>
#include <variant>
#include <vector>

#include "net/connect.hpp"
#include "net/destination.hpp"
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

Task<Result<Conn>> dial_name(const detail::NamedHost& host, const DialOptions& options) {
  const auto connect = [each = DialOptions{.local = options.local, .socket = options.socket}](
                           const Address& address) { return detail::connect(address, each); };
  return detail::race_to_connect({.host = host.name,
                                  .port = host.port,
                                  .families = families_to_try(host.name, options.local),
                                  .resolver = options.resolver,
                                  .connect = connect});
}

Task<Result<Conn>> refuse(Error error) { co_return std::unexpected(std::move(error)); }

}  // namespace

Task<Result<Conn>> dial(std::string_view address, const DialOptions& options) {
  const Result<detail::Destination> destination = detail::parse_destination(address);
  if (!destination) return refuse(destination.error());
  if (const auto* plain = std::get_if<Address>(&*destination)) return dial(*plain, options);
  return dial_name(std::get<detail::NamedHost>(*destination), options);
}

Task<Result<Conn>> dial(const Address& address, const DialOptions& options) {
  if (address.is_unspecified()) return dial_name({"localhost", address.port()}, options);
  return detail::connect(address, options);
}

}  // namespace netpark
