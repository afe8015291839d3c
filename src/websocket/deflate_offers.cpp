#include "websocket/deflate_offers.hpp"

#include <set>

#include "base/text.hpp"
#include "websocket/deflate.hpp"

namespace netpark::ws {
namespace {

struct DeflateTerms {
  bool server_no_context_takeover = false;
  std::optional<std::uint8_t> server_window_bits;
  std::optional<std::uint8_t> client_window_bits;
};

enum class Direction : std::uint8_t { offer, answer };

std::optional<std::uint8_t> parse_window_bits(std::string_view value) {
  const auto bits = netpark::detail::parse_integer<std::uint8_t>(value);
  const bool is_valid =
      bits && *bits >= 8 && *bits <= largest_window_bits && !value.starts_with('0');
  return is_valid ? bits : std::nullopt;
}

/// No value for another extension, or for a parameter that is unknown, repeated or out of range.
std::optional<DeflateTerms> terms_of(const Extension& extension, Direction direction) {
  if (extension.name != "permessage-deflate") return std::nullopt;
  DeflateTerms terms;
  for (std::set<std::string_view> seen; const auto& [name, value] : extension.parameters) {
    if (!seen.insert(name).second) return std::nullopt;
    const std::optional<std::uint8_t> bits = parse_window_bits(value);
    if (name == "server_max_window_bits" && bits) {
      terms.server_window_bits = bits;
    } else if (name == "client_max_window_bits" &&
               (bits || (direction == Direction::offer && value.empty()))) {
      terms.client_window_bits = bits;
    } else if (name == "server_no_context_takeover" && value.empty()) {
      terms.server_no_context_takeover = true;
    } else if (name != "client_no_context_takeover" || !value.empty()) {
      return std::nullopt;
    }
  }
  return terms;
}

}  // namespace

std::optional<DeflateAnswer> answer_deflate_offers(std::span<const Extension> offers) {
  for (const Extension& offer : offers) {
    const std::optional<DeflateTerms> terms = terms_of(offer, Direction::offer);
    if (!terms) continue;
    DeflateAnswer answer{
        "permessage-deflate; server_no_context_takeover; client_no_context_takeover",
        terms->server_window_bits.value_or(largest_window_bits)};
    if (answer.window_bits < smallest_window_bits) continue;
    if (terms->server_window_bits) {
      answer.extension += "; server_max_window_bits=" + std::to_string(answer.window_bits);
    }
    return answer;
  }
  return std::nullopt;
}

std::optional<std::uint8_t> read_deflate_answer(std::span<const Extension> answer) {
  if (answer.size() != 1) return std::nullopt;
  const std::optional<DeflateTerms> terms = terms_of(answer.front(), Direction::answer);
  if (!terms || !terms->server_no_context_takeover) return std::nullopt;
  return terms->client_window_bits.value_or(largest_window_bits);
}

}  // namespace netpark::ws
