#pragma once

// The small pieces of RFC 3986's grammar.

#include <optional>
#include <string>
#include <string_view>

#include "http/syntax.hpp"

namespace netpark::http {

// Each of these has what may go without an escape.
inline constexpr auto unreserved_characters = CharacterSet::alphanumeric_and("-._~");
inline constexpr auto host_name_characters = CharacterSet::alphanumeric_and("-._~!$&'()*+,;=");
inline constexpr auto path_characters = CharacterSet::alphanumeric_and("-._~!$&'()*+,;=:@/");
inline constexpr auto query_characters = CharacterSet::alphanumeric_and("-._~!$&'()*+,;=:@/?");

/// The byte that `text` starts with an escape of.
std::optional<char> escaped_byte(std::string_view text) noexcept;
void append_escape(std::string& text, char letter);

/// Escapes all that is not `allowed`, other than the escapes that `text` has already.
std::string escaped_outside(const CharacterSet& allowed, std::string_view text);

/// With its brackets. A zone does not pass: it means nothing to another machine.
[[nodiscard]] bool is_ipv6_literal(std::string_view host) noexcept;

/// Whether it is a host, which is not empty, and at most a port.
[[nodiscard]] bool is_host_and_port(std::string_view text) noexcept;

}  // namespace netpark::http
