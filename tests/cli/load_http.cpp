// How `netpark load` reads HTTP responses. It is built only if the command has that part.

#include <gtest/gtest.h>

#include <cstddef>
#include <optional>
#include <string>

#include "command.hpp"
#include "load/http.hpp"
#include "scripted_server.hpp"

namespace netpark::cli::test {
namespace {

const std::optional<std::string> body = "Hello";
const std::string sized = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nHello";

TEST(ResponseChecker, CountsResponsesInPiecesOfAnySize) {
  const std::string chunked =
      "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n2\r\nHe\r\n3\r\nllo\r\n0\r\n\r\n";
  const std::string stream = sized + sized + chunked + chunked + sized;
  for (std::size_t piece = 1; piece <= stream.size(); ++piece) {
    const auto checker = make_response_checker(body);
    std::string answers;
    std::size_t responses = 0;
    for (std::size_t start = 0; start < stream.size(); start += piece) {
      responses += checker->take(stream.substr(start, piece), answers);
    }
    ASSERT_EQ(responses, 5) << piece;
  }
}

TEST(ResponseChecker, RefusesAWrongResponseAfterRightOnes) {
  for (const char* wrong : {"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nHellO",
                            "HTTP/1.1 500 Oops\r\nContent-Length: 5\r\n\r\nHello",
                            "HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n",
                            "HTTP/1.1 200 OK\r\n\r\nHello", "not a response\r\n\r\n"}) {
    std::string answers;
    EXPECT_THROW(make_response_checker(body)->take(sized + sized + wrong, answers), WrongReply)
        << wrong;
  }
}

TEST(LoadHttp, SendsThePathAndTheHostButNotTheFragment) {
  std::string request;
  {
    const ScriptedServer server([&](const Socket& client) {
      for (std::string byte; !request.ends_with("\r\n\r\n") && !(byte = client.read(1)).empty();) {
        request += byte;
      }
    });
    run_command({"load", "http://" + server.address() + "?a=b#c", "--connections=1"});
  }
  EXPECT_TRUE(request.starts_with("GET /?a=b HTTP/1.1\r\nHost: 127.0.0.1:")) << request;
}

TEST(LoadWebSocket, FindsAWrongAnswerToItsKey) {
  const ScriptedServer server([](const Socket& client) {
    client.write("HTTP/1.1 101 Switching Protocols\r\nSec-WebSocket-Accept: x\r\n\r\n");
    client.drain();
  });
  EXPECT_TRUE(failed_naming(run_command({"load", "ws://" + server.address(), "--connections=4"}),
                            "Sec-WebSocket-Accept"));
}

}  // namespace
}  // namespace netpark::cli::test
