#include "bindings.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>
#include <vector>

#include "platform.hpp"
#include "quantities.hpp"

namespace netpark::cli {
namespace {

constexpr std::size_t max_workers = 1024;

}  // namespace

void refuse_text(const std::string& text, const std::string& expected) {
  throw std::invalid_argument("expected " + expected + ", not '" + text + "'");
}

Address parse_address(std::string_view text) {
  const auto address = Address::parse(text);
  if (!address) throw std::invalid_argument(address.error().message());
  return *address;
}

std::size_t parse_choice(const std::string& text, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  std::string expected(names.front());
  for (const std::string_view name : names.subspan(1)) {
    expected.append(name == names.back() ? " or " : ", ").append(name);
  }
  refuse_text(text, expected);
}

Binding bind_count(std::size_t& value, std::size_t limit) {
  const auto store = [&value, limit](const std::string& text) {
    const auto count = parse_count(text).value_or(0);
    if (count == 0 || count > limit) {
      refuse_text(text, "a whole number from 1 to " + format_count(limit));
    }
    value = count;
  };
  return {"N", store, [&value] { return value == 0 ? "" : std::to_string(value); }};
}

Binding bind_size(std::size_t& value, std::size_t limit, std::size_t least) {
  const auto store = [&value, limit, least](const std::string& text) {
    const auto size = parse_size(text);
    if (!size || *size < least || *size > limit) {
      refuse_text(text, "from " + spell_size(least) + " to " + spell_size(limit) +
                            " bytes, as a whole number that may end in k, m or g");
    }
    value = *size;
  };
  return {"BYTES", store, [&value, least] { return value < least ? "" : spell_size(value); }};
}

Binding bind_duration(std::chrono::nanoseconds& value, std::chrono::nanoseconds least) {
  const auto store = [&value, least](const std::string& text) {
    const auto duration = parse_duration(text);
    if (!duration) refuse_text(text, "a time of up to a year, such as 500ms, 10s or 2m");
    if (*duration < least) refuse_text(text, "at least " + format_duration(least));
    value = *duration;
  };
  return {"TIME", store, [&value] { return spell_duration(value); }};
}

Binding bind_address(Address& value) {
  return {"HOST:PORT", [&value](const std::string& text) { value = parse_address(text); },
          [&value] { return value == Address() ? "" : value.to_string(); }};
}

Binding bind_address(std::optional<Address>& value) {
  return {"HOST:PORT", [&value](const std::string& text) { value = parse_address(text); },
          [&value] { return value ? value->to_string() : ""; }};
}

Binding bind_text(std::string& value, std::string type_name) {
  const auto store = [&value](const std::string& text) {
    if (text.empty()) throw std::invalid_argument("it cannot be empty");
    value = text;
  };
  return {std::move(type_name), store, [&value] { return value; }};
}

Binding bind_workers(std::size_t& value) { return bind_count(value, max_workers); }

Binding bind_poller(std::string_view& value) {
  const std::vector<std::string_view> names = runtime_pollers();
  std::string choices;
  for (const std::string_view name : names) choices.append(choices.empty() ? "" : "|").append(name);
  const auto store = [&value, names](const std::string& text) {
    value = names[parse_choice(text, names)];
  };
  return {choices, store, [&value] { return std::string(value); }};
}

}  // namespace netpark::cli
