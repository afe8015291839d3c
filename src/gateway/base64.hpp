#pragma once

// Each decoder takes only what its encoder gives, so no two texts stand for the same bytes.

#include <optional>
#include <string>
#include <string_view>

#include <netpark/base/buffer.hpp>
#include <netpark/base/bytes.hpp>

namespace netpark::gateway {

/// The standard alphabet, with padding, as a browser's `btoa` writes it.
[[nodiscard]] std::string to_base64(Bytes bytes);
[[nodiscard]] std::optional<Buffer> from_base64(std::string_view text);

/// With `-` and `_`, and no padding, as in a token.
[[nodiscard]] std::string to_base64url(Bytes bytes);
[[nodiscard]] std::optional<Buffer> from_base64url(std::string_view text);

}  // namespace netpark::gateway
