#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "http/syntax.hpp"
#include "websocket/deflate.hpp"

namespace netpark::ws {
namespace {

struct Parameters {
  bool server_no_context_takeover = false;
  std::optional<std::uint8_t> server_window_bits;
  std::optional<std::uint8_t> client_window_bits;
};

std::optional<std::uint8_t> parse_window_bits(std::string_view value) {
  if (value.size() > 2 && value.starts_with('"') && value.ends_with('"')) {
    value = value.substr(1, value.size() - 2);
  }
  const auto bits = netpark::detail::parse_integer<std::uint8_t>(value);
  const bool is_valid =
      bits && *bits >= 8 && *bits <= largest_window_bits && !value.starts_with('0');
  return is_valid ? bits : std::nullopt;
}

/// No value for another extension, or for a parameter that is unknown, repeated or out of range.
std::optional<Parameters> parse(std::string_view extension, bool is_offer) {
  if (http::trimmed(http::take_item(extension, ';')) != "permessage-deflate") return std::nullopt;
  Parameters parameters;
  for (std::set<std::string_view> seen; !extension.empty();) {
    std::string_view parameter = http::take_item(extension, ';');
    const bool has_value = parameter.contains('=');
    const std::string_view name = http::trimmed(http::take_item(parameter, '='));
    const std::optional<std::uint8_t> bits = parse_window_bits(http::trimmed(parameter));
    if (!seen.insert(name).second) return std::nullopt;
    if (name == "server_max_window_bits" && bits) {
      parameters.server_window_bits = bits;
    } else if (name == "client_max_window_bits" && (bits || (is_offer && !has_value))) {
      parameters.client_window_bits = bits;
    } else if (name == "server_no_context_takeover" && !has_value) {
      parameters.server_no_context_takeover = true;
    } else if (name != "client_no_context_takeover" || has_value) {
      return std::nullopt;
    }
  }
  return parameters;
}

}  // namespace

std::optional<DeflateAnswer> answer_deflate_offers(const http::Headers& request) {
  for (const http::Header& header : request) {
    if (!http::equals_ignoring_case(header.name, "Sec-WebSocket-Extensions")) continue;
    for (std::string_view offers = header.value; !offers.empty();) {
      const std::optional<Parameters> offer = parse(http::take_item(offers, ','), true);
      if (!offer) continue;
      DeflateAnswer answer{
          "permessage-deflate; server_no_context_takeover; client_no_context_takeover",
          offer->server_window_bits.value_or(largest_window_bits)};
      if (answer.window_bits < smallest_window_bits) continue;
      if (offer->server_window_bits) {
        answer.extension += "; server_max_window_bits=" + std::to_string(answer.window_bits);
      }
      return answer;
    }
  }
  return std::nullopt;
}

std::optional<std::uint8_t> read_deflate_answer(std::string_view extension) {
  const std::optional<Parameters> answer = parse(extension, false);
  if (!answer || !answer->server_no_context_takeover) return std::nullopt;
  return answer->client_window_bits.value_or(largest_window_bits);
}

}  // namespace netpark::ws
