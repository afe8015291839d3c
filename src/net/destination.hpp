#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include <netpark/base/address.hpp>
#include <netpark/base/error.hpp>

namespace netpark::detail {

struct NamedHost {
  std::string name;  ///< As `parse_host_name` gives it.
  std::uint16_t port = 0;
};

using Destination = std::variant<Address, NamedHost>;

/// What the text of a dial stands for. `localhost` is a name here, since it has two addresses.
Result<Destination> parse_destination(std::string_view text);

}  // namespace netpark::detail
