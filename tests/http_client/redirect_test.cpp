#include <string>
#include <tuple>

#include <gmock/gmock.h>

#include "http_client/scripted_server.hpp"

namespace netpark::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

using Redirect = ScriptedTest;

std::string redirect(int status, const std::string& location) {
  return "HTTP/1.1 " + std::to_string(status) + " Moved\r\nLocation: " + location +
         "\r\nContent-Length: 0\r\n\r\n";
}

TEST_F(Redirect, OneWithinTheOriginKeepsTheConnectionAndTheCredentials) {
  auto call = runtime.go(client.get(server.url("/a/b"), {{"Authorization", "secret"}}));
  const Peer peer = server.accept();
  peer.answer(redirect(302, "../c?d#e"));
  EXPECT_THAT(peer.answer(hello), AllOf(StartsWith("GET /c?d "), HasSubstr("secret")));
  EXPECT_EQ(must(wait(call)).url(), server.url("/c?d"));
}

TEST_F(Redirect, OneWithABodyInChunksKeepsTheConnection) {
  auto call = start_get();
  const Peer peer = server.accept();
  peer.answer(
      "HTTP/1.1 302 \r\nLocation: /a\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n\r\n");
  peer.answer(hello);
  EXPECT_EQ(text_of(call), "200 hello");
}

TEST_F(Redirect, TheStatusDecidesWhetherTheBodyGoesAlong) {
  const Peer peer = warm_up(server);
  for (const auto& [method, status, keeps] : {std::tuple("POST", 301, false),
                                              {"POST", 302, false},
                                              {"PUT", 302, true},
                                              {"PUT", 303, false},
                                              {"POST", 307, true},
                                              {"POST", 308, true}}) {
    SCOPED_TRACE(status);
    auto call = start({.method = method,
                       .url = server.url(),
                       .headers = {{"Content-Type", "a/b"}, {"Digest", "c"}},
                       .body = "body"});
    peer.answer(redirect(status, "/next"));
    EXPECT_EQ(peer.read(4), "body");
    const std::string head = peer.answer(hello);
    EXPECT_THAT(head, StartsWith(std::string(keeps ? method : "GET") + " /next "));
    EXPECT_EQ(head.contains("Content-"), keeps);
    EXPECT_EQ(head.contains("Digest"), keeps);
    EXPECT_EQ(peer.read(keeps ? 4 : 0), keeps ? "body" : "");
    EXPECT_EQ(text_of(call), "200 hello");
  }
}

TEST_F(Redirect, AnotherOriginGetsNoCredentialsAndCannotBringThemBack) {
  const ScriptedServer other;
  auto call = start({.url = server.url(),
                     .headers = {{"Authorization", "secret"},
                                 {"cookie", "secret"},
                                 {"X-Api-Key", "secret"},
                                 {"Host", "secret"},
                                 {"Range", "bytes=1-"}}});
  const Peer peer = server.accept();
  peer.answer(redirect(307, other.url()));
  EXPECT_THAT(other.accept().answer(redirect(307, server.url())),
              AllOf(Not(HasSubstr("secret")), HasSubstr("Range: bytes=1-"),
                    HasSubstr("Host: " + other.authority())));
  EXPECT_THAT(peer.answer(hello), Not(HasSubstr("secret")));
  EXPECT_EQ(text_of(call), "200 hello");
}

TEST_F(Redirect, ThereIsNoStepFromHttpsToHttp) {
  const ScriptedServer secure(leaf_server());
  client = http::Client({.tls = trusting_client()});
  auto call = start({.url = secure.url()});
  const Peer peer = secure.accept();
  peer.answer(redirect(302, server.url()));
  EXPECT_TRUE(failed_with(ClientErrc::insecure_redirect, wait(call)));
  EXPECT_FALSE(server.has_caller());
}

TEST_F(Redirect, ALoopEnds) {
  client = http::Client({.max_redirects = 2});
  auto call = start_get();
  const Peer peer = server.accept();
  for (int request = 0; request < 3; ++request) peer.answer(redirect(302, "/"));
  EXPECT_TRUE(failed_with(ClientErrc::too_many_redirects, wait(call)));
}

TEST_F(Redirect, ALocationThatIsNoUrlFails) {
  const Peer peer = warm_up(server);
  for (const std::string& location :
       {std::string("/a b"), std::string("file:///x"), "//me:secret@" + server.authority()}) {
    auto call = start_get();
    peer.answer(redirect(302, location));
    EXPECT_TRUE(failed_with(ClientErrc::invalid_redirect, wait(call))) << location;
  }
}

TEST_F(Redirect, OneThatCannotBeFollowedIsTheResponse) {
  auto nowhere = start_get();
  const Peer peer = server.accept();
  peer.answer("HTTP/1.1 302 Found\r\nContent-Length: 0\r\n\r\n");
  EXPECT_EQ(text_of(nowhere), "302 ");

  const auto nothing = [](http::BodyWriter& /*body*/) -> Task<> { co_return; };
  auto streamed =
      start({.method = "PUT", .url = server.url(), .body = http::RequestBody::stream(nothing)});
  peer.answer(redirect(307, "/"));
  EXPECT_EQ(text_of(streamed), "307 ");

  client = http::Client({.max_redirects = 0});
  auto unwanted = start_get();
  server.accept().answer(redirect(301, "/"));
  EXPECT_EQ(text_of(unwanted), "301 ");
}

TEST_F(Redirect, ItsOwnBodyIsNotWaitedFor) {
  client = http::Client({.max_per_host = 1});
  auto call = start_get();
  const Peer endless = server.accept();
  endless.answer("HTTP/1.1 302 Found\r\nLocation: /next\r\nContent-Length: 100\r\n\r\n");
  server.accept().answer(hello);
  EXPECT_EQ(text_of(call), "200 hello");
}

}  // namespace
}  // namespace netpark::test
