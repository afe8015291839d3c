#include "websocket/fields.hpp"

#include <utility>

#include "http/syntax.hpp"

namespace netpark::ws {
namespace {

/// Anything but one whole quoted string stays as it is.
std::string unquoted(std::string_view text) {
  if (!text.starts_with('"') || http::quoted_size(text) != text.size()) return std::string(text);
  std::string value;
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] == '\\') ++at;
    value += text[at];
  }
  return value;
}

std::optional<Extension::Parameter> parse_parameter(std::string_view text) {
  const bool has_value = text.contains('=');
  const std::string_view name = http::trimmed(http::take_item(text, '='));
  std::string value = unquoted(http::trimmed(text));
  if (!http::is_token(name) || (has_value && !http::is_token(value))) return std::nullopt;
  return Extension::Parameter{name, std::move(value)};
}

/// No valid value has a semicolon, even in quotes, so each one ends a part.
std::optional<Extension> parse_extension(std::string_view text) {
  if (text.ends_with(';')) return std::nullopt;
  Extension extension{.name = http::trimmed(http::take_item(text, ';'))};
  if (!http::is_token(extension.name)) return std::nullopt;
  while (!text.empty()) {
    std::optional parameter = parse_parameter(http::take_item(text, ';'));
    if (!parameter) return std::nullopt;
    extension.parameters.push_back(std::move(*parameter));
  }
  return extension;
}

}  // namespace

std::optional<std::vector<Extension>> extensions_in(const http::Headers& headers) {
  std::vector<Extension> extensions;
  for (const std::string_view item : headers.items(extensions_field)) {
    std::optional extension = parse_extension(item);
    if (!extension) return std::nullopt;
    extensions.push_back(std::move(*extension));
  }
  return extensions;
}

}  // namespace netpark::ws
