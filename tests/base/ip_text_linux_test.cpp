// The C library is the reference. Other systems' are laxer than Linux's.

#include "base/ip_text.hpp"

#include <arpa/inet.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <string>

namespace netpark {
namespace {

template <class Ip>
std::optional<Ip> parsed_by_the_system(int family, const std::string& text) {
  Ip ip{};
  return ::inet_pton(family, text.c_str(), ip.data()) == 1 ? std::optional(ip) : std::nullopt;
}

/// Up to ten `fields`, most of them with the first of the `separators` in between.
std::string made_of(std::mt19937& random, std::span<const char* const> fields,
                    std::span<const char* const> separators) {
  std::string text;
  for (auto left = random() % 10; left != 0; --left) {
    text += fields[random() % fields.size()];
    text += separators[random() % 8 != 0 ? 0 : random() % separators.size()];
  }
  return text + fields[random() % fields.size()];
}

TEST(IpText, ParsesIpv4AsTheSystemDoes) {
  constexpr std::array fields = {"0", "7", "10", "199", "255", "256", "00", "01", "1000", "", "a"};
  constexpr std::array separators = {".", "..", ":", " ", "-"};
  std::mt19937 random(1);
  int valid = 0;
  for (int round = 0; round < 30'000; ++round) {
    const std::string text = made_of(random, fields, separators);
    const auto ip = detail::parse_ipv4(text);
    ASSERT_EQ(ip, parsed_by_the_system<Address::Ipv4>(AF_INET, text)) << text;
    valid += ip ? 1 : 0;
  }
  EXPECT_GT(valid, 50);
}

TEST(IpText, ParsesIpv6AsTheSystemDoes) {
  constexpr std::array fields = {"0", "1",     "a0",  "0Fe", "ffff",    "0001",     "12",   "b",
                                 "",  "00001", "0x1", "g",   "1.2.3.4", "01.2.3.4", "1.2.3"};
  constexpr std::array separators = {":", "::", "::", ":::", "."};
  std::mt19937 random(1);
  int valid = 0;
  for (int round = 0; round < 100'000; ++round) {
    const std::string text = made_of(random, fields, separators);
    const auto ip = detail::parse_ipv6(text);
    ASSERT_EQ(ip, parsed_by_the_system<Address::Ipv6>(AF_INET6, text)) << text;
    valid += ip ? 1 : 0;
  }
  EXPECT_GT(valid, 500);
}

TEST(IpText, PrintsEveryPatternOfZerosAsTheSystemDoes) {
  for (unsigned pattern = 0; pattern < 256; ++pattern) {
    Address::Ipv6 ip{};
    for (std::size_t group = 0; group < 8; ++group) {
      if ((pattern >> group & 1U) != 0)
        ip[(2 * group) + (group % 2)] = static_cast<std::uint8_t>(0xa1 >> group);
    }
    const std::string text = Address(ip, 0).host();
    EXPECT_EQ(detail::parse_ipv6(text), ip) << text;
    std::array<char, INET6_ADDRSTRLEN> room{};
    const std::string expected = ::inet_ntop(AF_INET6, ip.data(), room.data(), room.size());
    // The system ends some with an IPv4 address, in a form that RFC 4291 has deprecated.
    EXPECT_TRUE(text == expected || expected.contains('.')) << text << " is not " << expected;
  }
}

}  // namespace
}  // namespace netpark
