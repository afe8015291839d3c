#include "net/destination.hpp"

#include <optional>
#include <utility>

#include "base/text.hpp"
#include "net/host_name.hpp"

namespace netpark::detail {

Result<Destination> parse_destination(std::string_view text) {
  const auto failure = [text](std::error_code cause) {
    return std::unexpected(Error(cause, "dial", Address::named(text)));
  };
  const Result<Address> address = Address::parse(text);
  if (address && !text.starts_with("localhost:")) return *address;
  if (!address && address.error() != Errc::invalid_host) return failure(address.error().code());

  const std::size_t colon = text.rfind(':');
  std::optional<std::string> name = parse_host_name(text.substr(0, colon));
  const auto port = parse_integer<std::uint16_t>(text.substr(colon + 1));
  if (!name || !port) return failure(Errc::invalid_name);
  return NamedHost{std::move(*name), *port};
}

}  // namespace netpark::detail
