#include "gateway/topic_name.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <string>

#include <netpark/websocket/message.hpp>

namespace netpark::gateway {

OrRefusal<void> check_topic(std::string_view name) {
  if (name.empty() || name.size() > longest_topic) {
    return refuse(400, "a topic's name must have 1 to " + std::to_string(longest_topic) + " bytes");
  }
  const auto is_barred = [](unsigned char byte) {
    return byte < ' ' || byte == 0x7F || byte == ',';
  };
  if (std::ranges::any_of(name, is_barred) || !ws::is_utf8(name)) {
    return refuse(400, "a topic's name must be UTF-8, with no comma and no control character");
  }
  return {};
}

// The multilinear hash: each byte times a random factor of its own, and the upper half of the sum.
// Whatever two names are, they collide for one key in about 2^32.
std::uint32_t hash_of_topic(std::string_view name) {
  static const auto factors = [] {
    std::random_device source;
    std::array<std::uint64_t, longest_topic> drawn{};
    std::ranges::generate(drawn,
                          [&] { return std::uniform_int_distribution<std::uint64_t>()(source); });
    return drawn;
  }();
  std::uint64_t sum = 0;
  for (std::size_t at = 0; at < std::min(name.size(), factors.size()); ++at) {
    sum += factors[at] * static_cast<unsigned char>(name[at]);
  }
  return static_cast<std::uint32_t>(sum >> 32);
}

}  // namespace netpark::gateway
