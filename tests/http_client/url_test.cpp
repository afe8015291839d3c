#include <algorithm>
#include <random>
#include <string>
#include <utility>

#include <gtest/gtest.h>

#include <netpark/http/client_error.hpp>

#include "http/absolute_url.hpp"

namespace netpark::http {
namespace {

using namespace std::string_view_literals;
using Case = std::pair<std::string_view, std::string_view>;

auto parse(std::string_view text) { return Url::parse(text, Url::Family::http); }

std::error_code fault_in(std::string_view text) {
  const auto url = parse(text);
  return url ? std::error_code() : url.error();
}

TEST(Url, IsMadeCanonical) {
  for (const auto& [text, canonical] : std::initializer_list<Case>{
           {"http://example.com", "http://example.com/"},
           {"HTTPS://Example.COM:443/A?b=C#d", "https://example.com/A?b=C"},
           {"http://a:443?q", "http://a:443/?q"},
           {"http://a:/x", "http://a/x"},
           {R"(http://a/"<>{}|\^`[]%z?[%]/?)",
            "http://a/%22%3C%3E%7B%7D%7C%5C%5E%60%5B%5D%25z?%5B%25%5D/?"},
           {"http://a#@b", "http://a/"},
           {"http://[::1]/", "http://[::1]/"},
           {"http://[::FFFF:1.2.3.4]:8080", "http://[::ffff:1.2.3.4]:8080/"},
           {"http://a/%2e%0d@/../é", "http://a/%2e%0d@/../%C3%A9"}}) {
    const auto url = parse(text);
    ASSERT_TRUE(url) << text;
    EXPECT_EQ(url->to_string(), canonical);
  }
}

TEST(Url, WhatIsMalformedIsRefused) {
  for (const std::string_view text : {""sv,
                                      "example.com"sv,
                                      "/x"sv,
                                      "://a"sv,
                                      "http:/a"sv,
                                      "http://"sv,
                                      "http:///x"sv,
                                      "http://:80"sv,
                                      "http://a:0"sv,
                                      "http://a:65536"sv,
                                      "http://a:+1"sv,
                                      "http://a:1:2"sv,
                                      "http://a\\b"sv,
                                      "http://%61"sv,
                                      "http://é"sv,
                                      "http://[::1"sv,
                                      "http://[::1]x"sv,
                                      "http://[::1]x80"sv,
                                      "http://[a]"sv,
                                      "http://[1.2.3.4]"sv,
                                      "http://[fe80::1%1]"sv,
                                      "http://::1"sv,
                                      " http://a"sv,
                                      "http://a/ b"sv,
                                      "http://a/\r\nX: y"sv,
                                      "http://a/\t"sv,
                                      "http://a/\0"sv,
                                      "http://a/\x7F"sv,
                                      "http://a/#\n"sv}) {
    EXPECT_EQ(fault_in(text), ClientErrc::invalid_url) << text;
  }
  EXPECT_EQ(fault_in("ftp://a"), ClientErrc::unsupported_scheme);
  EXPECT_EQ(fault_in("ws://a"), ClientErrc::unsupported_scheme);
  EXPECT_EQ(fault_in("http://user:secret@a/"), ClientErrc::credentials_in_url);
}

TEST(Url, WebSocketsHaveSchemesOfTheirOwn) {
  EXPECT_EQ(Url::parse("ws://a", Url::Family::websocket)->origin, (Origin{false, "a", 80}));
  EXPECT_EQ(Url::parse("wss://a", Url::Family::websocket)->origin, (Origin{true, "a", 443}));
  EXPECT_FALSE(Url::parse("http://a", Url::Family::websocket));
}

// The cases are from RFC 3986, section 5.4.
TEST(Url, ReferencesAreResolved) {
  const Url base = *parse("http://a/b/c/d;p?q");
  for (const auto& [reference, resolved] :
       std::initializer_list<Case>{{"g", "http://a/b/c/g"},
                                   {"./g", "http://a/b/c/g"},
                                   {"g/", "http://a/b/c/g/"},
                                   {"/g", "http://a/g"},
                                   {"//g", "http://g/"},
                                   {"?y", "http://a/b/c/d;p?y"},
                                   {"#s", "http://a/b/c/d;p?q"},
                                   {"", "http://a/b/c/d;p?q"},
                                   {".", "http://a/b/c/"},
                                   {"..", "http://a/b/"},
                                   {"../../g", "http://a/g"},
                                   {"../../../../g", "http://a/g"},
                                   {"..g", "http://a/b/c/..g"},
                                   {"g?y/../x", "http://a/b/c/g?y/../x"},
                                   {"g/../h", "http://a/b/c/h"},
                                   {"https://z/./k", "https://z/k"}}) {
    const auto url = base.resolve(reference);
    ASSERT_TRUE(url) << reference;
    EXPECT_EQ(url->to_string(), resolved);
  }
  EXPECT_FALSE(base.resolve("g:h"));
}

TEST(Url, WhateverPassesIsVisibleAsciiAndParsesToItself) {
  constexpr std::string_view alphabet = "ab1//..::[]?#@%\\ \r\n\0\xC3"sv;
  const Url base = *parse("http://a/b/c");
  std::mt19937 random(1);
  int passed = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string text = round % 2 == 0 ? "http://" : "";
    for (auto left = random() % 10; left != 0; --left) text += alphabet[random() % alphabet.size()];
    const auto url = base.resolve(text);
    if (!url) continue;
    ++passed;
    const std::string printed = url->to_string();
    ASSERT_TRUE(std::ranges::all_of(printed, [](char byte) { return byte > ' ' && byte < 0x7F; }));
    const auto again = parse(printed);
    ASSERT_TRUE(again) << printed;
    ASSERT_EQ(again->origin, url->origin) << printed;
    ASSERT_EQ(again->target, url->target) << printed;
  }
  EXPECT_GT(passed, 1000);
}

}  // namespace
}  // namespace netpark::http
