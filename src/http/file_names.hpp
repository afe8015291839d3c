#pragma once

// What a file's name says about it.

#include <string>
#include <string_view>

namespace netpark::http {

/// That of the last segment of `name`, with its dot and in lower case. Empty if it has none.
std::string extension_of(std::string_view name);

/// Whether a client may ask a folder for the decoded path `name`: `a/b.txt`, `a/`, or none.
///
/// `a//b` and `a/./b` are refused, not tidied. As second spellings of `a/b`, they would get past a
/// route or a proxy that guards it.
bool is_public_name(std::string_view name) noexcept;

}  // namespace netpark::http
