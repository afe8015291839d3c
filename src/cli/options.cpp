#include "options.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "platform.hpp"
#include "quantities.hpp"

namespace netpark::cli {
namespace {

constexpr std::size_t max_workers = 1024;

[[noreturn]] void refuse(const std::string& name, const std::string& text,
                         const std::string& expected) {
  throw CLI::ValidationError(name + ": expected " + expected + ", not '" + text + "'");
}

/// `store` takes the option's text, and throws if it is bad.
template <class Store>
CLI::Option* add_parsed(CLI::App& command, const std::string& name, Store store,
                        const std::string& help) {
  const auto store_word = [store](const CLI::results_t& words) {
    store(words.front());
    return true;
  };
  return command.add_option(name, CLI::callback_t(store_word), help);
}

CLI::Option* add_positive(CLI::App& command, const std::string& name, std::size_t& value,
                          std::size_t limit, const std::string& help,
                          std::optional<std::uint64_t> (*parse)(std::string_view)) {
  const auto store = [name, &value, limit, parse](const std::string& text) {
    const auto number = parse(text);
    if (!number || *number == 0 || *number > limit) {
      refuse(name, text, "a whole number from 1 to " + format_count(limit));
    }
    value = *number;
  };
  return add_parsed(command, name, store, help)
      ->default_str(value == 0 ? "" : std::to_string(value));
}

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

}  // namespace

CLI::Option* add_count(CLI::App& command, const std::string& name, std::size_t& value,
                       std::size_t limit, const std::string& help) {
  return add_positive(command, name, value, limit, help, parse_count)->type_name("N");
}

CLI::Option* add_size(CLI::App& command, const std::string& name, std::size_t& value,
                      std::size_t limit, const std::string& help) {
  return add_positive(command, name, value, limit, help, parse_size)->type_name("BYTES");
}

CLI::Option* add_duration(CLI::App& command, const std::string& name,
                          std::chrono::nanoseconds& value, std::chrono::nanoseconds least,
                          const std::string& help) {
  const auto store = [name, &value, least](const std::string& text) {
    const auto duration = parse_duration(text);
    if (!duration) refuse(name, text, "a time of up to a year, such as 500ms, 10s or 2m");
    if (*duration < least) refuse(name, text, "at least " + format_duration(least));
    value = *duration;
  };
  return add_parsed(command, name, store, help)
      ->type_name("TIME")
      ->default_str(value.count() == 0 ? "0" : without_spaces(format_duration(value)));
}

CLI::Option* add_address(CLI::App& command, const std::string& name, Address& value,
                         const std::string& help) {
  const auto store = [&value](const std::string& text) {
    const auto address = Address::parse(text);
    if (!address) throw CLI::ValidationError(address.error().message());
    value = *address;
  };
  return add_parsed(command, name, store, help)->type_name("HOST:PORT");
}

CLI::Option* add_framing(CLI::App& command, FrameFormat& value) {
  const auto store = [&value](const std::string& text) {
    const auto format = FrameFormat::parse(text);
    if (!format) refuse("--framing", text, "raw, line, length, or fixed:N with N from 1 to 16m");
    value = *format;
  };
  return add_parsed(command, "--framing", store, "raw, line, length (4 bytes) or fixed:N")
      ->type_name("FORMAT")
      ->default_str("raw");
}

void add_runtime_options(CLI::App& command, RuntimeOptions& value) {
  add_count(command, "--workers", value.workers, max_workers,
            "Worker threads (default: one for each usable CPU)");
  const std::vector<std::string_view> names = runtime_pollers();
  const auto choose = [&value, names](const std::string& name) {
    value.poller = *std::ranges::find(names, name);
  };
  command
      .add_option_function<std::string>("--poller", choose,
                                        "How to wait for sockets (default: the first)")
      ->check(CLI::IsMember(std::vector<std::string>(names.begin(), names.end())));
}

}  // namespace netpark::cli
