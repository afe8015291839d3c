#include "project/layering.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace netpark::layering {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::IsEmpty;

TEST(Layering, HoldsInThisCheckout) {
  const auto tree = read_source_tree(NETPARK_SOURCE_DIR);
  ASSERT_TRUE(tree.contains("include/netpark/netpark.hpp"));
  for (const auto& violation : find_violations(tree)) ADD_FAILURE() << violation;
}

// The tests below show that the one above can fail. Each adds a file to a small, clean tree.
std::vector<std::string> violations_with(const std::string& file, const std::string& text) {
  return find_violations({
      {"include/netpark/net/tcp.hpp", ""},
      {"src/sys/socket.hpp", ""},
      {"src/runtime/worker.hpp", ""},
      {"src/cli/options.hpp", ""},
      {file, text},
  });
}

TEST(Layering, AllowsTheSameLayerAndThoseBelow) {
  EXPECT_THAT(violations_with("src/runtime/worker.cpp", R"(
    #include "runtime/worker.hpp"
    #include "sys/socket.hpp"
    #include <netpark/version.hpp>
    #include <sys/socket.h>
    // #include <netpark/net/tcp.hpp>
  )"),
              IsEmpty());
}

TEST(Layering, NamesTheFileTheLineAndTheReason) {
  EXPECT_THAT(violations_with("src/io/conn.cpp", "\n#include <netpark/net/tcp.hpp>\n"),
              ElementsAre("src/io/conn.cpp:2: netpark/net/tcp.hpp is not below io"));
}

TEST(Layering, RejectsAHigherLayerHoweverItIsSpelled) {
  for (const auto* line :
       {R"(#include "runtime/worker.hpp")", R"(#include "../runtime/worker.hpp")",
        R"(#include "netpark/net/tcp.hpp")", "#include <netpark/netpark.hpp>",
        "  #  include<runtime/worker.hpp>"}) {
    EXPECT_THAT(violations_with("src/poll/epoll.cpp", line),
                ElementsAre(EndsWith("is not below poll")))
        << line;
  }
}

TEST(Layering, RejectsALayerOfTheSameHeight) {
  EXPECT_THAT(violations_with("src/tls/conn.cpp", "#include <netpark/fiber/fiber.hpp>"),
              ElementsAre(EndsWith("is not below tls")));
}

TEST(Layering, RejectsAFolderThatIsNoLayer) {
  EXPECT_THAT(violations_with("src/util/strings.cpp", ""), ElementsAre(EndsWith("in no layer")));
}

TEST(Layering, KeepsOutsideHeadersOutOfPublicOnes) {
  const std::string file = "include/netpark/io/conn.hpp";
  EXPECT_THAT(violations_with(file, "#include <span>"), IsEmpty());
  for (const auto* line : {"#include <unistd.h>", "#include <boost/asio.hpp>"}) {
    EXPECT_THAT(violations_with(file, line), ElementsAre(EndsWith("third-party header"))) << line;
  }
}

TEST(Layering, KeepsPrivateHeadersOutOfPublicOnes) {
  EXPECT_THAT(violations_with("include/netpark/runtime/task.hpp", "#include <runtime/worker.hpp>"),
              ElementsAre(EndsWith("is private")));
}

TEST(Layering, GivesUsersOnlyThePublicHeadersAndTheirOwn) {
  EXPECT_THAT(violations_with("src/cli/main.cpp", "#include <cli/options.hpp>"), IsEmpty());
  for (const auto* file : {"src/cli/echo.cpp", "examples/echo.cpp", "bench/echo.cpp"}) {
    EXPECT_THAT(violations_with(file, "#include <netpark/netpark.hpp>"), IsEmpty()) << file;
    EXPECT_THAT(violations_with(file, "#include <sys/socket.hpp>"),
                ElementsAre(EndsWith("is private")))
        << file;
  }
}

}  // namespace
}  // namespace netpark::layering
