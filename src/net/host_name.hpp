#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace netpark::detail {

/// `text` in lower case, if it is a host's name: at most 253 characters and a final dot, in labels
/// of 1 to 63 letters, digits, hyphens and underscores, of which the last is not a number.
std::optional<std::string> parse_host_name(std::string_view text);

/// Whether such a name is `localhost` or under it, which RFC 6761 keeps from name servers.
bool is_local_name(std::string_view name) noexcept;

}  // namespace netpark::detail
