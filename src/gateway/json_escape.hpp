#pragma once

// UTF-8, as it stands between the quotes of a JSON string. Every payload passes through here, and
// nlohmann's writer takes four times as long.

#include <cstddef>
#include <string>
#include <string_view>

namespace netpark::gateway {

[[nodiscard]] std::size_t escaped_size(std::string_view text) noexcept;

/// `size` is what `escaped_size` has given.
void append_escaped(std::string& json, std::string_view text, std::size_t size);

}  // namespace netpark::gateway
