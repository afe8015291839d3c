// `--framing`, at both ends.

#include <gtest/gtest.h>

#include <string>

#include "command.hpp"
#include "load_fixture.hpp"
#include "scripted_server.hpp"

namespace netpark::cli::test {
namespace {

using namespace std::string_literals;

/// What the server sends back for `bytes`, before it closes.
std::string echo_of(const std::string& format, const std::string& bytes) {
  const EchoServer server("1", format);
  const Socket client = Socket::connected_to(server.address);
  client.write(bytes);
  client.close_write();
  std::string echo;
  for (std::string byte; !(byte = client.read(1)).empty();) echo += byte;
  return echo;
}

TEST(Framing, EchoSendsBackOnlyWholeFrames) {
  EXPECT_EQ(echo_of("raw", "one\ntw"), "one\ntw");
  EXPECT_EQ(echo_of("line", "one\n\ntwo\nthr"), "one\n\ntwo\n");
  EXPECT_EQ(echo_of("length", "\0\0\0\2hi\0\0\0\0\0\0\0\5cut"s), "\0\0\0\2hi\0\0\0\0"s);
  EXPECT_EQ(echo_of("fixed:3", "abcdefgh"), "abcdef");
}

TEST(Framing, EchoClosesAtTheHeaderOfAFrameThatIsTooLarge) {
  const EchoServer server("1", "length");
  const Socket client = Socket::connected_to(server.address);
  client.write("\xff\xff\xff\xff");
  EXPECT_EQ(client.read(1), "");
}

TEST(Framing, LoadSpeaksEachFormatAtAnySize) {
  for (const std::string size : {"1", "300k"}) {
    for (const std::string& format : {"line"s, "length"s, "fixed:" + size}) {
      const EchoServer server("2", format);
      const auto report =
          report_of(run_command({"load", server.address, "--framing", format, "--size", size,
                                 "--in-flight=9", "--connections=2", "--duration=50ms", "--json"}));
      EXPECT_GT(report["messages"], 0) << format << ' ' << size;
    }
  }
}

TEST(Framing, LoadSendsABigEndianLengthAndChecksIt) {
  const ScriptedServer server([](const Socket& client) {
    EXPECT_EQ(client.read(4), "\0\0\1\2"s);
    client.write("\0\0\1\3"s + client.read(258));
    client.drain();
  });
  const Outcome outcome =
      run_command({"load", server.address(), "--framing=length", "--size=258", "--connections=1"});
  EXPECT_TRUE(failed_naming(outcome, "byte 3 of message 0"));
}

TEST(Framing, NamesABadFormat) {
  for (const std::string format :
       {"lines", "fixed", "fixed:", "fixed:0", "fixed:-1", "fixed:17m"}) {
    const Outcome outcome = run_command({"echo", "--listen=127.0.0.1:0", "--framing", format});
    EXPECT_TRUE(failed_naming(outcome, "'" + format + "'"));
  }
}

TEST(Framing, LoadRefusesASizeThatCannotBeAFrame) {
  const Socket unused = Socket::bound();
  for (const std::string format : {"line", "fixed:8"}) {
    EXPECT_TRUE(failed_naming(
        run_command({"load", unused.local_address(), "--framing", format, "--size=17m"}),
        "--size"));
  }
}

}  // namespace
}  // namespace netpark::cli::test
