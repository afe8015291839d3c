#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "gateway/refusal.hpp"

namespace netpark::gateway {

inline constexpr std::size_t longest_topic = 256;

/// A name is 1 to `longest_topic` bytes of UTF-8, with no comma and no control character.
OrRefusal<void> check_topic(std::string_view name);

/// Clients choose the names, so it has a secret key: they cannot choose ones that collide.
[[nodiscard]] std::uint32_t hash_of_topic(std::string_view name);

}  // namespace netpark::gateway
