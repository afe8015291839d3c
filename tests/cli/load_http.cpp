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
const std::optional<std::string> any_body;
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

// Copying the rest of the pipeline for each response would take minutes.
TEST(ResponseChecker, TakesALongPipelineOfDifferentResponsesAtOnce) {
  constexpr std::size_t count = 200'000;
  std::string stream;
  for (std::size_t number = 0; number < count; ++number) {
    stream += "HTTP/1.1 200 OK\r\nId: " + std::to_string(number) + "\r\nContent-Length: 0\r\n\r\n";
  }
  std::string answers;
  EXPECT_EQ(make_response_checker(any_body)->take(stream, answers), count);
}

TEST(ResponseChecker, TakesAResponseOfUpTo16MiB) {
  const auto response_of = [](std::size_t size) {
    constexpr std::size_t head_size = 45;
    const std::size_t length = size - head_size;
    return "HTTP/1.1 200 OK\r\nContent-Length: " + std::to_string(length) + "\r\n\r\n" +
           std::string(length, 'x');
  };
  std::string answers;
  EXPECT_EQ(make_response_checker(any_body)->take(response_of(16U << 20U) + sized, answers), 2);
  EXPECT_THROW(make_response_checker(any_body)->take(response_of((16U << 20U) + 1), answers),
               WrongReply);
}

TEST(LoadHttp, NamesTheStatusOfAResponseWithNoLength) {
  const ScriptedServer server([](const Socket& client) {
    client.write("HTTP/1.1 503 Busy\r\n\r\n");
    client.drain();
  });
  for (const std::string scheme : {"http://", "ws://"}) {
    EXPECT_TRUE(failed_naming(run_command({"load", scheme + server.address(), "--connections=1"}),
                              "status 503"));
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
