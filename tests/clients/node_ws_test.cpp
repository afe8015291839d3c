// The client's half of each test is in node_ws.js.

#include <string>

#include "cli/command.hpp"
#include "clients/test_server.hpp"

namespace netpark::test {
namespace {

class NodeWs : public TestServer {
 protected:
  void play(const std::string& scenario) {
    const std::string script = NETPARK_CLIENTS_DIR "/node_ws.js";
    const std::string library = NETPARK_NODE_MODULES "/ws";
    const cli::test::Outcome outcome =
        cli::test::run_command({NETPARK_NODE, script, library, address, scenario});
    EXPECT_EQ(outcome.output, "passed\n") << outcome.errors;
  }
};

TEST_F(NodeWs, GetsItsMessagesBack) { play("echo"); }

TEST_F(NodeWs, SendsFragmentsWithAPingAmongThem) { play("fragments"); }

TEST_F(NodeWs, AgreesOnASubprotocol) { play("subprotocol"); }

TEST_F(NodeWs, Compresses) { play("compression"); }

TEST_F(NodeWs, ClosesWithACode) {
  play("closing");
  EXPECT_EQ(next_report(), "closed 4000 goodbye");
}

TEST_F(NodeWs, IsToldWhyTheServerCloses) { play("closed"); }

TEST_F(NodeWs, IsRefusedFromAForeignOrigin) { play("origin"); }

}  // namespace
}  // namespace netpark::test
