// `netpark load` with UDP, with `--fetch`, and with targets that it refuses.

#include <gtest/gtest.h>

#include <cstddef>
#include <string>
#include <utility>

#include <netpark/netpark.hpp>

#include "command.hpp"
#include "load_fixture.hpp"
#include "scripted_server.hpp"
#include "support/scratch_folder.hpp"

namespace netpark::cli::test {
namespace {

using netpark::test::ScratchFolder;

Task<> echo_datagrams(UdpSocket socket, std::string addition) {
  while (const auto datagram = co_await socket.receive()) {
    const std::string reply = std::string(datagram->data.view()) + addition;
    if (!co_await socket.send_to(reply, datagram->from)) break;
  }
}

Outcome load_udp(std::string addition) {
  Runtime runtime({.workers = 1});
  const UdpSocket socket = listen_udp("127.0.0.1:0").value();
  runtime.go(echo_datagrams(socket, std::move(addition)));
  return run_command({"load", "udp://" + socket.local_address().to_string(), "--connections=4",
                      "--in-flight=3", "--duration=50ms", "--json"});
}

TEST(LoadUdp, CountsEchoes) { EXPECT_GT(report_of(load_udp(""))["messages"], 0); }

TEST(LoadUdp, FindsADatagramThatIsTooLong) {
  EXPECT_TRUE(failed_naming(load_udp("!"), "a datagram is not 64 bytes long"));
}

Outcome fetch(const std::string& expected, const std::string& served) {
  const ScriptedServer server([&](const Socket& client) {
    while (!client.read(1).empty()) client.write(served);
  });
  ScratchFolder folder;
  return run_command({"load", server.address(), "--fetch", folder.put("file", expected).string(),
                      "--connections=2", "--duration=50ms", "--json"});
}

TEST(LoadFetch, ExpectsTheFileForEachByte) {
  const std::string contents(300'000, 'x');
  const auto report = report_of(fetch(contents, contents));
  EXPECT_EQ(report["size"], contents.size());
  EXPECT_GT(report["messages"], 0);
}

TEST(LoadFetch, FindsAWrongByteOrAReplyTooMany) {
  EXPECT_TRUE(failed_naming(fetch("contents", "contexts"), "byte 5 of message 0"));
  EXPECT_TRUE(failed_naming(fetch("once", "onceonce"), "more replies than requests"));
}

TEST(LoadFetch, NamesAFileThatIsEmptyOrMissing) {
  EXPECT_TRUE(failed_naming(fetch("", ""), "from 1 byte"));
  const Socket unused = Socket::bound();
  const std::string missing = (ScratchFolder().path() / "missing").string();
  EXPECT_TRUE(
      failed_naming(run_command({"load", unused.local_address(), "--fetch", missing}), missing));
}

TEST(LoadTargets, NamesTheFaultInAUrl) {
  const Socket unused = Socket::bound();
  const std::string address = unused.local_address();
  EXPECT_TRUE(failed_naming(run_command({"load", "ftp://" + address}), "the scheme is none of"));
  EXPECT_TRUE(failed_naming(run_command({"load", "udp://"}), "no host"));
  EXPECT_TRUE(failed_naming(run_command({"load", "udp://127.0.0.1"}), "127.0.0.1"));
  EXPECT_TRUE(failed_naming(run_command({"load", "udp://" + address + "/path"}), "takes no path"));
  EXPECT_TRUE(failed_naming(run_command({"load", "udp://" + address + "/a b"}), "percent-encode"));
}

TEST(LoadTargets, RefusesOptionsThatTheProtocolCannotUse) {
  const UdpSocket unused = listen_udp("127.0.0.1:0").value();
  const std::string target = "udp://" + unused.local_address().to_string();
  for (const std::string option :
       {"--framing=line", "--text", "--expect=x", "--ca=x", "--mode=fan-out", "--size=64k"}) {
    const Outcome outcome = run_command({"load", target, option});
    EXPECT_TRUE(failed_naming(outcome, option.substr(0, option.find('='))));
    EXPECT_EQ(outcome.status, 2);
  }
}

}  // namespace
}  // namespace netpark::cli::test
