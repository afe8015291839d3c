#pragma once

#include <expected>
#include <string>
#include <system_error>
#include <vector>

#include <netpark/base/address.hpp>

namespace netpark::sys {

/// Addresses with port 0, in the system's order of preference.
using HostAddresses = std::expected<std::vector<Address>, std::error_code>;

/// Asks the system's resolver, which blocks for as long as it likes. `Family::none` is both.
HostAddresses look_up(const std::string& host, Address::Family family);

}  // namespace netpark::sys
