#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <netpark/base/address.hpp>

// Strict parsing, wherever the text comes from: CLI11's own conversions take "010" as octal and
// wrap "-1" around.

namespace netpark::cli {

/// Ties a variable to its text. The variable must outlive it, and its content is the default.
struct Binding {
  std::string type_name;
  /// Throws `std::invalid_argument` for bad text.
  std::function<void(const std::string&)> store;
  /// Text that `store` takes. Empty if the variable is not set.
  std::function<std::string()> show = [] { return std::string(); };
};

/// These throw what `Binding::store` does.
[[noreturn]] void refuse_text(const std::string& text, const std::string& expected);
[[nodiscard]] Address parse_address(std::string_view text);
/// The place of `text` among `names`.
[[nodiscard]] std::size_t parse_choice(const std::string& text,
                                       std::span<const std::string_view> names);

/// A whole number from 1 to `limit`.
Binding bind_count(std::size_t& value, std::size_t limit);
/// From `least` to `limit` bytes.
Binding bind_size(std::size_t& value, std::size_t limit, std::size_t least = 1);
/// A time of at least `least`.
Binding bind_duration(std::chrono::nanoseconds& value, std::chrono::nanoseconds least);
Binding bind_address(Address& value);
Binding bind_address(std::optional<Address>& value);
/// Any text that is not empty.
Binding bind_text(std::string& value, std::string type_name);

/// `names` are in the order of `Choice`, and must outlive the binding.
template <class Choice>
Binding bind_choice(Choice& value, std::span<const std::string_view> names, std::string type_name) {
  return {std::move(type_name),
          [&value, names](const std::string& text) {
            value = static_cast<Choice>(parse_choice(text, names));
          },
          [&value, names] { return std::string(names[std::to_underlying(value)]); }};
}

Binding bind_workers(std::size_t& value);
Binding bind_poller(std::string_view& value);

inline constexpr const char* workers_help = "Worker threads (default: one for each usable CPU)";
inline constexpr const char* poller_help = "How to wait for sockets (default: the first)";

}  // namespace netpark::cli
