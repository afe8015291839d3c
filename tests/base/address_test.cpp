#include <netpark/base/address.hpp>

#include <gtest/gtest.h>

#include <functional>
#include <sstream>
#include <string_view>
#include <utility>

namespace netpark {
namespace {

using namespace std::string_view_literals;

Address parsed(std::string_view text) { return Address::parse(text).value(); }

TEST(Address, PrintsWhatItParsesInCanonicalForm) {
  for (const auto& [text, printed] : {
           std::pair("1.2.3.4:80", "1.2.3.4:80"),
           {"0.0.0.0:0", "0.0.0.0:0"},
           {"255.255.255.255:65535", "255.255.255.255:65535"},
           {"localhost:80", "127.0.0.1:80"},
           {":80", "[::]:80"},
           {"[::1]:80", "[::1]:80"},
           {"[2001:DB8:0:0:0:0:0:1]:80", "[2001:db8::1]:80"},
           {"[fe80::1%7]:80", "[fe80::1%7]:80"},
           {"[::ffff:1.2.3.4]:80", "1.2.3.4:80"},
           {"[ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255%4294967295]:65535",
            "[ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff%4294967295]:65535"},
       }) {
    EXPECT_EQ(parsed(text).to_string(), printed);
    EXPECT_EQ(parsed(printed), parsed(text));
  }
}

TEST(Address, SaysWhichPartIsWrong) {
  const auto expect_refused = [](Errc cause, std::initializer_list<std::string_view> texts) {
    for (const std::string_view text : texts) {
      const Result<Address> address = Address::parse(text);
      ASSERT_FALSE(address) << text;
      EXPECT_EQ(address.error().code(), cause) << text;
      EXPECT_EQ(address.error().address().host(), text);
    }
  };
  expect_refused(Errc::missing_port, {"", "80", "1.2.3.4", "localhost", "[::1]"});
  expect_refused(Errc::invalid_port, {":", ":65536", ":-1", ":+1", ": 1", ":1 ", ":0x1", ":http"});
  expect_refused(Errc::invalid_host,
                 {"1.2.3:80", "1.2.3.256:80", "01.2.3.4:80", " 1.2.3.4:80", "::1:80", "[::1:80",
                  "[]:80", "[1.2.3.4]:80", "[::1%]:80", "[::1%no-such]:80", "1.2.3.4\0.5:80"sv});
}

TEST(Address, GivesItsParts) {
  const Address four = parsed("1.2.3.4:80");
  EXPECT_EQ(four.family(), Address::Family::ipv4);
  EXPECT_EQ(four.ipv4(), (Address::Ipv4{1, 2, 3, 4}));
  EXPECT_EQ(four.ipv6(), Address::Ipv6{});
  EXPECT_EQ(four.port(), 80);

  const Address six = parsed("[fe80::1%7]:443");
  EXPECT_EQ(six.family(), Address::Family::ipv6);
  EXPECT_EQ(six.ipv4(), Address::Ipv4{});
  EXPECT_EQ(six.zone(), 7U);
  EXPECT_EQ(six.host(), "fe80::1%7");
}

TEST(Address, KnowsLoopbackAndUnspecified) {
  for (const Address& address : {parsed("127.9.9.9:1"), parsed("[::1]:1")}) {
    EXPECT_TRUE(address.is_loopback() && !address.is_unspecified()) << address;
  }
  for (const Address& address : {parsed("0.0.0.0:1"), parsed(":1")}) {
    EXPECT_TRUE(!address.is_loopback() && address.is_unspecified()) << address;
  }
  for (const Address& address : {parsed("[7f00::]:1"), Address::named(""), Address()}) {
    EXPECT_FALSE(address.is_loopback() || address.is_unspecified()) << address;
  }
}

TEST(Address, KnowsIpAddressesAndGroups) {
  for (const char* group : {"224.0.0.0:1", "239.255.255.255:1", "[ff02::1]:1"}) {
    EXPECT_TRUE(parsed(group).is_ip() && parsed(group).is_multicast()) << group;
  }
  for (const char* host : {"223.255.255.255:1", "240.0.0.0:1", "[e000::]:1"}) {
    EXPECT_TRUE(parsed(host).is_ip() && !parsed(host).is_multicast()) << host;
  }
  for (const Address& address : {parsed("unix:\xff"), Address::named("\xe0"), Address()}) {
    EXPECT_FALSE(address.is_ip() || address.is_multicast()) << address;
  }
}

TEST(Address, OrdersByFamilyHostZoneAndPort) {
  const auto ascending = {
      Address(),         parsed("1.2.3.4:9"), parsed("1.2.3.4:10"), parsed("200.0.0.0:1"),
      parsed("[::1]:2"), parsed("[::1%1]:1"), Address::named("a"),  Address::named("b")};
  for (const Address& left : ascending) {
    for (const Address& right : ascending) {
      EXPECT_TRUE((left <=> right) == (&left <=> &right)) << left << " and " << right;
    }
  }
}

TEST(Address, HashesEqualAddressesAlike) {
  const std::hash<Address> hash;
  EXPECT_EQ(hash(parsed("[::ffff:1.2.3.4]:80")), hash(parsed("1.2.3.4:80")));
  EXPECT_EQ(hash(Address::named("pipe")), hash(Address::named("pipe")));
  EXPECT_NE(hash(parsed("1.2.3.4:80")), hash(parsed("1.2.3.4:81")));
}

TEST(Address, ACopyOfANameOutlivesTheOriginal) {
  Address original = Address::named("a name that is too long for a small string");
  Address copy = parsed("1.2.3.4:80");
  copy = original;
  original = Address();
  copy = *&copy;
  EXPECT_EQ(copy.host(), "a name that is too long for a small string");
  EXPECT_EQ(copy.port(), 0);
}

TEST(Address, ANamePrintsOnOneLine) {
  std::ostringstream out;
  out << Address::named("a\nb\x7f");
  EXPECT_EQ(out.str(), "a\\x0ab\\x7f");
}

}  // namespace
}  // namespace netpark
