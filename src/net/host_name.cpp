#include "net/host_name.hpp"

#include <cstddef>

namespace netpark::detail {
namespace {

constexpr std::size_t longest_name = 253;
constexpr std::size_t longest_label = 63;

bool consists_of(std::string_view text, std::string_view characters) noexcept {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

bool is_label(std::string_view text) noexcept {
  return !text.empty() && text.size() <= longest_label &&
         consists_of(text, "abcdefghijklmnopqrstuvwxyz0123456789-_");
}

/// The system would take `127.1` or `0x7f000001` for an address, and look `1.2.3.256` up.
bool is_number(std::string_view label) noexcept {
  return label.starts_with("0x") ? consists_of(label.substr(2), "0123456789abcdef")
                                 : consists_of(label, "0123456789");
}

std::string_view without_final_dot(std::string_view name) noexcept {
  if (name.ends_with('.')) name.remove_suffix(1);
  return name;
}

}  // namespace

std::optional<std::string> parse_host_name(std::string_view text) {
  if (without_final_dot(text).size() > longest_name) return std::nullopt;
  std::string name(text);
  for (char& letter : name) {  // Not `std::tolower`, which follows the locale.
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  std::string_view rest = without_final_dot(name);
  for (std::size_t dot = rest.find('.'); dot != std::string_view::npos; dot = rest.find('.')) {
    if (!is_label(rest.substr(0, dot))) return std::nullopt;
    rest.remove_prefix(dot + 1);
  }
  if (!is_label(rest) || is_number(rest)) return std::nullopt;
  return name;
}

bool is_local_name(std::string_view name) noexcept {
  name = without_final_dot(name);
  return name == "localhost" || name.ends_with(".localhost");
}

}  // namespace netpark::detail
