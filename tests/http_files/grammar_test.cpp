#include <gtest/gtest.h>

#include <chrono>
#include <random>
#include <string>

#include <netpark/http/files.hpp>

#include "http/byte_range.hpp"
#include "http/date.hpp"
#include "http/date_parser.hpp"

namespace netpark::http {
namespace {

using namespace std::chrono_literals;
using std::chrono::sys_days;
using std::chrono::sys_seconds;

constexpr sys_seconds now = sys_days(2026y / 6 / 1);
constexpr ByteRange all_ten{ByteRange::whole, 0, 10};

ByteRange part(std::uint64_t offset, std::uint64_t count) {
  return {ByteRange::part, offset, count};
}

TEST(Range, HasThreeForms) {
  EXPECT_EQ(select_range("bytes=2-4", 10), part(2, 3));
  EXPECT_EQ(select_range("bytes=9-9", 10), part(9, 1));
  EXPECT_EQ(select_range("Bytes=007-", 10), part(7, 3));
  EXPECT_EQ(select_range("bytes=-4", 10), part(6, 4));
  EXPECT_EQ(select_range("bytes=5000000000-", 6'000'000'000), part(5'000'000'000, 1'000'000'000));
}

TEST(Range, IsCutToTheFile) {
  for (const std::string last : {"10", "18446744073709551615", "99999999999999999999999"}) {
    EXPECT_EQ(select_range("bytes=3-" + last, 10), part(3, 7)) << last;
    EXPECT_EQ(select_range("bytes=-" + last, 10), part(0, 10)) << last;
  }
}

TEST(Range, IsUnsatisfiableWithNoByteInTheFile) {
  for (const std::string set : {"10-", "10-20", "-0", "99999999999999999999999-", "10-,20-30"}) {
    EXPECT_EQ(select_range("bytes=" + set, 10).kind, ByteRange::unsatisfiable) << set;
  }
}

TEST(Range, SeveralGiveTheWholeUnlessOnlyOneCanBeSatisfied) {
  EXPECT_EQ(select_range("bytes=0-1,4-5", 10), all_ten);
  EXPECT_EQ(select_range("bytes=0-,0-,0-", 10), all_ten);
  EXPECT_EQ(select_range("bytes=20-, 4-5 ,,30-", 10), part(4, 2));
}

TEST(Range, IsIgnoredIfMalformedOrForAnEmptyFile) {
  for (const char* header :
       {"", "bytes", "bytes=", "bytes=-", "bytes=3", "bytes=4-2", "bytes=--1", "bytes=1-2-3",
        "bytes=+1-2", "bytes=1 - 2", "bytes=0x1-", "bytes=1-2,x", "bytes =1-2", "lines=1-2"}) {
    EXPECT_EQ(select_range(header, 10), all_ten) << header;
  }
  EXPECT_EQ(select_range("bytes=0-", 0), ByteRange());
  EXPECT_EQ(select_range("bytes=-1", 0), ByteRange());
}

TEST(Range, NeverReachesPastTheFile) {
  constexpr std::string_view letters = "01999--, ";
  std::mt19937 random(1);
  int parts = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string header = "bytes=";
    for (auto left = random() % 8; left != 0; --left) header += letters[random() % letters.size()];
    const std::uint64_t size = random() % 120;
    const ByteRange range = select_range(header, size);
    ASSERT_TRUE(range.offset <= size && range.count <= size - range.offset) << header;
    if (range.kind != ByteRange::part) continue;
    ASSERT_NE(range.count, 0U) << header;
    ++parts;
  }
  EXPECT_GT(parts, 500);
}

TEST(Date, HasThreeForms) {
  const sys_seconds time = sys_days(1994y / 11 / 6) + 8h + 49min + 37s;
  EXPECT_TRUE(parse_date("Sun, 06 Nov 1994 08:49:37 GMT", now) == time);
  EXPECT_TRUE(parse_date("Sunday, 06-Nov-94 08:49:37 GMT", now) == time);
  EXPECT_TRUE(parse_date("Sun Nov  6 08:49:37 1994", now) == time);
  EXPECT_TRUE(parse_date("Wed Nov 16 08:49:37 1994", now) == time + 240h);
}

TEST(Date, AShortYearIsAtMostFiftyYearsAhead) {
  EXPECT_TRUE(parse_date("Wednesday, 01-Jan-76 00:00:00 GMT", now) == sys_days(2076y / 1 / 1));
  EXPECT_TRUE(parse_date("Monday, 01-Jun-76 00:00:00 GMT", now) == sys_days(2076y / 6 / 1));
  EXPECT_TRUE(parse_date("Tuesday, 01-Jun-76 00:00:01 GMT", now) == sys_days(1976y / 6 / 1) + 1s);
}

TEST(Date, AnythingElseIsRefused) {
  for (const char* text :
       {"Sun, 6 Nov 1994 08:49:37 GMT", "Sun, 06 nov 1994 08:49:37 GMT",
        "Sun, 31 Nov 1994 08:49:37 GMT", "Sun, 06 Nov 1994 24:49:37 GMT",
        "Sun, 06 Nov 1994 08:60:37 GMT", "Sun, 06 Nov 1994 08:49:61 GMT",
        "Sun, 06 Nov 1994 08:49:37 UTC", "Sun, 06 Nov -994 08:49:37 GMT",
        "Sun, 06 Nov 1994 08:49:37 GMT; length=1", "Sun Nov  6 08:49:37 199", "1994-11-06"}) {
    EXPECT_FALSE(parse_date(text, now)) << text;
  }
}

TEST(Date, WhatIsWrittenIsReadBackAndNoPrefixOfItIs) {
  std::mt19937 random(1);
  for (int round = 0; round < 2'000; ++round) {
    const sys_seconds time{std::chrono::seconds(random())};
    const std::string text = format_date(time);
    ASSERT_TRUE(parse_date(text, now) == time) << text;
    ASSERT_FALSE(parse_date(text.substr(0, random() % text.size()), now)) << text;
  }
}

TEST(ContentType, FollowsTheLastExtension) {
  EXPECT_EQ(content_type_for("app.min.js"), "text/javascript; charset=utf-8");
  EXPECT_EQ(content_type_for("v1.2/PHOTO.JPG"), "image/jpeg");
  EXPECT_EQ(content_type_for("page.html.gz"), "application/gzip");
  for (const char* name : {"", "html", "a.", "a.unknown", "a.html/b"}) {
    EXPECT_EQ(content_type_for(name), "application/octet-stream") << name;
  }
}

}  // namespace
}  // namespace netpark::http
