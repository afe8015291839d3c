#include "base/ip_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

namespace netpark::detail {
namespace {

constexpr std::size_t group_count = 8;
using Groups = std::array<std::uint16_t, group_count>;

bool take(std::string_view& text, char expected) noexcept {
  if (!text.starts_with(expected)) return false;
  text.remove_prefix(1);
  return true;
}

/// The number that `text` starts with, of at most that many digits.
template <int base>
std::optional<unsigned> take_number(std::string_view& text, std::size_t most_digits) noexcept {
  unsigned number = 0;
  const char* last = text.data() + std::min(text.size(), most_digits);
  const auto [end, error] = std::from_chars(text.data(), last, number, base);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

std::uint16_t group_of(std::uint8_t high, std::uint8_t low) noexcept {
  return static_cast<std::uint16_t>(high << 8 | low);
}

/// The groups that `::` stands for.
struct Gap {
  std::size_t start = group_count;
  std::size_t size = 0;
};

/// The first of the longest runs of two or more zeros.
Gap find_gap(const Groups& groups) noexcept {
  Gap gap;
  for (std::size_t index = 0, zeros = 0; index < group_count; ++index) {
    zeros = groups[index] == 0 ? zeros + 1 : 0;
    if (zeros >= 2 && zeros > gap.size) gap = {index + 1 - zeros, zeros};
  }
  return gap;
}

}  // namespace

std::optional<Address::Ipv4> parse_ipv4(std::string_view text) noexcept {
  Address::Ipv4 ip{};
  for (std::size_t index = 0; index < ip.size(); ++index) {
    if (index != 0 && !take(text, '.')) return std::nullopt;
    const auto number = take_number<10>(text, text.starts_with('0') ? 1 : 3);
    if (!number || *number > 255) return std::nullopt;
    ip[index] = static_cast<std::uint8_t>(*number);
  }
  return text.empty() ? std::optional(ip) : std::nullopt;
}

std::optional<Address::Ipv6> parse_ipv6(std::string_view text) noexcept {
  Groups groups{};
  std::size_t count = 0;
  std::optional<std::size_t> gap_start;
  while (!text.empty()) {
    const bool has_colon = take(text, ':');
    if (has_colon && !gap_start && take(text, ':')) {
      gap_start = count;
      if (text.empty()) break;
    } else if (has_colon != (count != 0)) {
      return std::nullopt;
    }
    const std::string_view from_group = text;
    const auto group = take_number<16>(text, 4);
    if (!group || count == group_count) return std::nullopt;
    if (text.starts_with('.')) {
      const auto ipv4 = parse_ipv4(from_group);
      if (!ipv4 || count + 2 > group_count) return std::nullopt;
      groups[count++] = group_of((*ipv4)[0], (*ipv4)[1]);
      groups[count++] = group_of((*ipv4)[2], (*ipv4)[3]);
      break;
    }
    groups[count++] = static_cast<std::uint16_t>(*group);
  }
  if (gap_start.has_value() == (count == group_count)) return std::nullopt;

  Address::Ipv6 ip{};
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t place =
        index < gap_start.value_or(count) ? index : index + group_count - count;
    ip[2 * place] = static_cast<std::uint8_t>(groups[index] >> 8);
    ip[(2 * place) + 1] = static_cast<std::uint8_t>(groups[index]);
  }
  return ip;
}

char* write_ip(char* to, const Address::Ipv4& ip) noexcept {
  for (std::size_t index = 0; index < ip.size(); ++index) {
    if (index != 0) *to++ = '.';
    to = std::to_chars(to, to + 3, ip[index]).ptr;
  }
  return to;
}

char* write_ip(char* to, const Address::Ipv6& ip) noexcept {
  Groups groups;
  for (std::size_t index = 0; index < group_count; ++index) {
    groups[index] = group_of(ip[2 * index], ip[(2 * index) + 1]);
  }
  const Gap gap = find_gap(groups);
  const std::size_t gap_end = gap.start + gap.size;
  for (std::size_t index = 0; index < group_count; ++index) {
    if (index == gap.start) to = std::fill_n(to, 2, ':');
    if (index >= gap.start && index < gap_end) continue;
    if (index != 0 && index != gap_end) *to++ = ':';
    to = std::to_chars(to, to + 4, groups[index], 16).ptr;
  }
  return to;
}

}  // namespace netpark::detail
