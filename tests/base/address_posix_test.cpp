#include <gtest/gtest.h>
#include <net/if.h>

#include <array>
#include <string>

#include <netpark/base/address.hpp>

namespace netpark {
namespace {

TEST(Address, TakesAnInterfacesNameAsItsZone) {
  std::array<char, IF_NAMESIZE> name{};
  ASSERT_NE(::if_indextoname(1, name.data()), nullptr);
  const std::string text = "[fe80::1%" + std::string(name.data()) + "]:80";
  EXPECT_EQ(Address::parse(text).value().to_string(), "[fe80::1%1]:80");
}

}  // namespace
}  // namespace netpark
