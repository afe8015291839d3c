#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "clients/test_server.hpp"
#include "support/scratch_folder.hpp"
#include "tls/pki.hpp"

namespace netpark::test {
namespace {

using cli::test::Command;
using cli::test::Outcome;
using testing::HasSubstr;
using testing::Not;

class Curl : public TestServer {
 protected:
  /// Its errors are a trace: `>` before each header that it sent, and `<` before each that it got.
  static Command start(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(),
                     {NETPARK_CURL, "--disable", "--noproxy", "*", "--silent", "--verbose"});
    return Command(std::move(arguments));
  }

  static Outcome curl(std::vector<std::string> arguments) {
    Outcome outcome = start(std::move(arguments)).finish();
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return outcome;
  }

  Outcome upload(std::string_view body, const std::string& header) {
    return curl({"--expect100-timeout", "600", "--header", header, "--data-binary",
                 "@" + folder.put("upload", body).string(), url + "/echo"});
  }

  ScratchFolder folder;
  const std::string url = "http://" + address;
};

TEST_F(Curl, KeepsItsConnection) {
  EXPECT_EQ(curl({"--write-out", " %{num_connects};", url + "/digits.txt", url + "/none",
                  url + "/digits.txt"})
                .output,
            "0123456789\n 1;Not Found\n 0;0123456789\n 0;");
}

TEST_F(Curl, UploadsInChunks) {
  std::string body = noise(300'000);
  std::erase(body, '\r');  // `Command` would drop some.
  const Outcome outcome = upload(body, "Transfer-Encoding: chunked");
  EXPECT_THAT(outcome.errors, Not(HasSubstr("> Content-Length")));
  EXPECT_TRUE(outcome.output == body);
}

TEST_F(Curl, IsToldToContinue) {
  const Outcome outcome = upload("body", "Expect: 100-continue");
  EXPECT_THAT(outcome.errors, HasSubstr("< HTTP/1.1 100 Continue"));
  EXPECT_EQ(outcome.output, "body");
}

TEST_F(Curl, Gets413ForTooLargeABodyHoweverItIsSent) {
  const std::string body(4 * max_body, 'x');
  for (const char* header : {"Expect: 100-continue", "Expect:"}) {
    const Outcome outcome = upload(body, header);
    EXPECT_THAT(outcome.errors, HasSubstr("< HTTP/1.1 413")) << header;
    EXPECT_THAT(outcome.errors, Not(HasSubstr("100 Continue"))) << header;
  }
  EXPECT_THAT(upload(body, "Transfer-Encoding: chunked").errors, HasSubstr("< HTTP/1.1 413"));
}

TEST_F(Curl, ResumesADownload) {
  EXPECT_EQ(curl({"--continue-at", "7", url + "/digits.txt"}).output, "789\n");
}

TEST_F(Curl, VerifiesTheServerOverTls) {
  const std::string root = folder.put("root.pem", test_root().certificate).string();
  EXPECT_EQ(curl({"--cacert", root, "https://" + secure_address + "/digits.txt"}).output,
            "0123456789\n");
}

TEST_F(Curl, ReadsEventsToTheirEnd) {
  const std::string stream = curl({url + "/events"}).output;
  EXPECT_THAT(stream, HasSubstr("data: one\n\n"));
  EXPECT_THAT(stream, testing::EndsWith("data: two\ndata: lines\n\n"));
}

TEST_F(Curl, GetsAnEventAtOnceAndIsMissedWhenItLeaves) {
  {
    Command reader = start({"--no-buffer", "--header", "Last-Event-ID: 2", url + "/events"});
    EXPECT_EQ(reader.read_output_line(), "data: resumed");
  }
  EXPECT_EQ(next_report(), "the stream's client left");
}

}  // namespace
}  // namespace netpark::test
