// What the client writes, and what it makes of all that a server may send.

#include <stdexcept>
#include <string>
#include <utility>

#include <gmock/gmock.h>

#include <netpark/sync/event.hpp>

#include "http_client/scripted_server.hpp"

namespace netpark::test {
namespace {

using http::BodyWriter;
using http::RequestBody;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::string_view chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
constexpr std::string_view too_large = "HTTP/1.1 413 No\r\nContent-Length: 3\r\n\r\nbig";

class Wire : public ScriptedTest {
 protected:
  /// The outcome of a GET that is answered with `response`, and then the end of the stream.
  Result<std::string> outcome_of(std::string_view response) {
    auto call = start_get();
    const Peer peer = server.accept();
    peer.answer(response);
    (void)peer.conn.close_write();
    Result<std::string> outcome = wait(call);
    client.close_idle();
    return outcome;
  }

  Job<Result<std::string>> start_post(RequestBody body) {
    return start({.method = "POST", .url = server.url(), .body = std::move(body)});
  }
};

RequestBody endless() {
  return RequestBody::stream([](BodyWriter& body) -> Task<> {
    const std::string piece(std::size_t{32} << 10, 'x');
    while (co_await body.write(piece)) {
    }
  });
}

TEST_F(Wire, AGetIsMinimal) {
  auto call = start({.url = server.url("/a?b#c"), .headers = {{"Accept", "*/*"}}});
  EXPECT_EQ(server.accept().answer(hello), "GET /a?b HTTP/1.1\r\nHost: " + server.authority() +
                                               "\r\nUser-Agent: netpark\r\nAccept: */*\r\n\r\n");
  EXPECT_EQ(text_of(call), "200 hello");
}

TEST_F(Wire, TheCallerNamesTheHostButNeverTheFraming) {
  auto call = start({.method = "POST",
                     .url = server.url(),
                     .headers = {{"User-Agent", "me"},
                                 {"host", "other"},
                                 {"Content-Length", "1"},
                                 {"Transfer-Encoding", "chunked"},
                                 {"Connection", "close"}},
                     .body = "four"});
  const Peer peer = server.accept();
  EXPECT_EQ(peer.answer(hello),
            "POST / HTTP/1.1\r\nHost: other\r\nUser-Agent: me\r\nConnection: close\r\n"
            "Content-Length: 4\r\n\r\n");
  EXPECT_EQ(text_of(call), "200 hello");
  EXPECT_EQ(peer.await_end(), 4U);
}

TEST_F(Wire, FieldsForOneHopAreConnectionOptions) {
  auto call = start({.url = server.url(),
                     .headers = {{"te", "trailers"},
                                 {"Upgrade", "x"},
                                 {"Connection", "upgrade, X-Hop, content-length, Host"}}});
  EXPECT_THAT(server.accept().answer(hello),
              HasSubstr("\r\nConnection: X-Hop\r\nConnection: TE\r\nConnection: Upgrade\r\n"));
  EXPECT_EQ(text_of(call), "200 hello");
}

TEST_F(Wire, NothingThatIsGivenCanMakeARequestInvalid) {
  const auto refuses = [this](ClientErrc cause, http::ClientRequest request) {
    return failed_with(cause, wait(client.send(std::move(request))));
  };
  EXPECT_TRUE(refuses(ClientErrc::invalid_url, {.url = server.url("/ HTTP/1.1\r\nX: y")}));
  for (const char* method : {"", "GET /x", "GET\r\n", "CONNECT"}) {
    EXPECT_TRUE(refuses(ClientErrc::invalid_method, {.method = method, .url = server.url()}));
  }
  EXPECT_TRUE(
      refuses(ClientErrc::invalid_header, {.url = server.url(), .headers = {{"Host", "a b"}}}));
  EXPECT_TRUE(refuses(ClientErrc::invalid_header,
                      {.url = server.url(), .headers = {{"Host", "a"}, {"Host", "b"}}}));
  EXPECT_TRUE(
      refuses(ClientErrc::invalid_method, {.method = "TRACE", .url = server.url(), .body = "a"}));
  EXPECT_TRUE(
      refuses(ClientErrc::invalid_header, {.method = "OPTIONS", .url = server.url(), .body = "a"}));
  EXPECT_TRUE(
      refuses(ClientErrc::invalid_header, {.url = server.url(), .headers = {{"TE", "gzip"}}}));
  EXPECT_THROW((void)client.post(server.url(), "a\r\nX: y", ""), std::invalid_argument);
  EXPECT_FALSE(server.has_caller());
}

TEST_F(Wire, AnErrorRepeatsNoSecretOfTheUrl) {
  auto refused = start({.url = "http://me:secret@" + server.authority()});
  EXPECT_THAT(text_of(refused), Not(HasSubstr("secret")));
  auto call = start({.url = server.url("/secret?secret")});
  server.accept().answer("?");
  EXPECT_EQ(text_of(call),
            "read response from " + server.authority() + ": malformed HTTP response");
}

TEST_F(Wire, EachWayOfEndingABodyIsRead) {
  EXPECT_EQ(must(outcome_of(std::string(chunked) + "2;x=y\r\nhe\r\n3\r\nllo\r\n0\r\nA: b\r\n\r\n")),
            "200 hello");
  EXPECT_EQ(must(outcome_of("HTTP/1.0 200 OK\r\n\r\nhello")), "200 hello");
  EXPECT_EQ(must(outcome_of("HTTP/1.1 404 \r\n\r\n")), "404 ");
}

TEST_F(Wire, AResponseMayBeSplitAnywhere) {
  const std::string response = "HTTP/1.1 100 Continue\r\n\r\n" + std::string(hello);
  const Peer peer = warm_up(server);
  for (std::size_t split = 1; split < response.size(); ++split) {
    auto call = start_get();
    peer.answer(response.substr(0, split));
    peer.write(response.substr(split));
    ASSERT_EQ(text_of(call), "200 hello") << split;
  }
}

TEST_F(Wire, AResponseThatIsCutShortAnywhereFails) {
  for (const std::string& response :
       {std::string(hello), std::string(chunked) + "1\r\nx\r\n0\r\n\r\n"}) {
    for (std::size_t size = 1; size < response.size(); ++size) {
      ASSERT_TRUE(failed_with(Errc::unexpected_eof, outcome_of(response.substr(0, size)))) << size;
    }
  }
  EXPECT_TRUE(failed_with(ClientErrc::no_response, outcome_of("")));
}

TEST_F(Wire, AMalformedOrAmbiguousResponseFails) {
  for (const std::string_view head :
       {"SSH-2.0\r\n\r\n", "HTTP/1.1 20 OK\r\n\r\n", "HTTP/1.1 200 OK\nA: b\n\n",
        "HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\n",
        "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n",
        "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n"}) {
    EXPECT_TRUE(failed_with(ClientErrc::malformed_response, outcome_of(head))) << head;
  }
  EXPECT_TRUE(failed_with(Errc::invalid_frame, outcome_of(std::string(chunked) + "zz\r\n")));
  EXPECT_TRUE(failed_with(ClientErrc::unexpected_upgrade, outcome_of("HTTP/1.1 101 Go\r\n\r\n")));
}

TEST_F(Wire, AFoldedLineIsJoinedWithSpaces) {
  auto call = runtime.go(client.get(server.url()));
  const Peer peer = server.accept();
  peer.answer("HTTP/1.1 200 OK\r\nA: b\r\n c\r\n\tB: d\r\nContent-Length:\r\n 2\r\n\r\nhi");
  http::ClientResponse response = must(wait(call));
  EXPECT_EQ(response.headers().get("A"), "b   c  \tB: d");
  EXPECT_EQ(text_of(wait(response.read_body())), "hi");
}

TEST_F(Wire, ATrailerMayBeFoldedToo) {
  EXPECT_EQ(must(outcome_of(std::string(chunked) + "1\r\nx\r\n0\r\nA: b\r\n\tc\r\n\r\n")), "200 x");
  EXPECT_TRUE(
      failed_with(Errc::invalid_frame, outcome_of(std::string(chunked) + "0\r\n c\r\n\r\n")));
}

TEST_F(Wire, OneThatCanHaveNoBodyEndsWithItsHeadWhateverThatSays) {
  const std::string fields = "\r\nContent-Length: 1\r\nTransfer-Encoding: gzip\r\n\r\n";
  EXPECT_EQ(must(outcome_of("HTTP/1.1 304 " + fields)), "304 ");
  auto call = start({.method = "HEAD", .url = server.url()});
  const Peer peer = server.accept();
  peer.answer("HTTP/1.1 200 " + fields);
  EXPECT_EQ(text_of(call), "200 ");
  EXPECT_EQ(client.idle_count(), 0U);
}

TEST_F(Wire, AnExpectationGoesOnlyWithABodyAndNotAgainAfterA417) {
  const Peer peer = warm_up(server);
  const http::Headers expects = {{"Expect", "100-continue"}};
  const std::string_view failed = "HTTP/1.1 417 \r\nContent-Length: 0\r\n\r\n";
  auto empty = start({.method = "POST", .url = server.url(), .headers = expects});
  EXPECT_THAT(peer.answer(hello), Not(HasSubstr("Expect")));
  EXPECT_EQ(text_of(empty), "200 hello");

  auto call = start({.method = "POST", .url = server.url(), .headers = expects, .body = "four"});
  EXPECT_THAT(peer.answer(failed), HasSubstr("Expect"));
  EXPECT_THAT(peer.answer(failed), Not(HasSubstr("Expect")));
  EXPECT_EQ(text_of(call), "417 ");
}

TEST_F(Wire, InterimResponsesAreSkippedUpToALimit) {
  std::string hints;
  for (int count = 0; count < 8; ++count) hints += "HTTP/1.1 103 Early Hints\r\nLink: <a>\r\n\r\n";
  EXPECT_EQ(must(outcome_of(hints + std::string(hello))), "200 hello");
  EXPECT_TRUE(failed_with(ClientErrc::too_many_interim_responses,
                          outcome_of(hints + "HTTP/1.1 100 \r\n\r\n" + std::string(hello))));
}

TEST_F(Wire, HeadsAndBodiesHaveLimits) {
  client = http::Client({.max_head = 100, .max_body = 4});
  const auto head_of_size = [](std::size_t size) {
    std::string head = "HTTP/1.1 200 OK\r\nA: ";
    head.resize(size - 4, 'a');
    return head + "\r\n\r\n";
  };
  EXPECT_EQ(must(outcome_of(head_of_size(100))), "200 ");
  EXPECT_TRUE(failed_with(ClientErrc::head_too_large, outcome_of(head_of_size(101))));
  EXPECT_TRUE(
      failed_with(ClientErrc::head_too_large, outcome_of(head_of_size(200).substr(0, 120))));
  for (const std::string& response :
       {std::string(hello), std::string(chunked) + "3\r\nhel\r\n2\r\nlo\r\n0\r\n\r\n",
        std::string("HTTP/1.1 200 OK\r\n\r\nhello"),
        std::string("HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n")}) {
    EXPECT_TRUE(failed_with(Errc::frame_too_large, outcome_of(response))) << response;
  }
  EXPECT_EQ(must(outcome_of("HTTP/1.1 200 OK\r\n\r\nfour")), "200 four");
}

TEST_F(Wire, HeadAnd204And304HaveNoBodyAndKeepTheConnection) {
  const Peer peer = warm_up(server);
  auto call = runtime.go(client.send({.method = "HEAD", .url = server.url()}));
  peer.answer("HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n");
  http::ClientResponse response = must(wait(call));
  EXPECT_EQ(response.content_length(), 5U);
  EXPECT_TRUE(failed_with(Errc::eof, wait(response.read())));
  auto unmeasured = start({.method = "HEAD", .url = server.url()});
  peer.answer("HTTP/1.1 200 OK\r\n\r\n");
  EXPECT_EQ(text_of(unmeasured), "200 ");
  ASSERT_EQ(client.idle_count(), 1U);
  for (const std::string status : {"204 ", "304 "}) {
    auto next = start_get();
    peer.answer("HTTP/1.1 " + status + "\r\nContent-Length: 5\r\n\r\n");
    EXPECT_EQ(text_of(next), status);
  }
  EXPECT_EQ(client.idle_count(), 1U);
}

TEST_F(Wire, ABodyIsStreamedAndACancelledReadLosesNothing) {
  client = http::Client({.max_body = 1});
  auto call = runtime.go(client.get(server.url()));
  const Peer peer = server.accept();
  peer.answer(std::string(chunked) + "3\r\none\r\n3");
  http::ClientResponse response = must(wait(call));
  EXPECT_EQ(response.content_length(), std::nullopt);
  EXPECT_EQ(text_of(wait(response.read())), "one");
  EXPECT_TRUE(failed_with(Errc::timeout, wait(with_timeout(1ms, response.read()))));
  peer.write("\r\ntwo\r\n0\r\n\r\n");
  EXPECT_EQ(text_of(wait(response.read_body(3))), "two");
  EXPECT_TRUE(failed_with(Errc::eof, wait(response.read())));
  EXPECT_EQ(client.idle_count(), 1U);
}

TEST_F(Wire, AWholeReadThatIsCancelledNeverResumesWithAHole) {
  auto call = runtime.go(client.get(server.url()));
  const Peer peer = server.accept();
  peer.answer(std::string(chunked) + "3\r\none\r\n");
  http::ClientResponse response = must(wait(call));
  EXPECT_TRUE(failed_with(Errc::timeout, wait(with_timeout(1ms, response.read_body()))));
  peer.await_end();
  EXPECT_TRUE(failed_with(Errc::timeout, wait(response.read_body())));
  EXPECT_TRUE(failed_with(Errc::timeout, wait(response.read())));
}

TEST_F(Wire, AHeadThatDoesNotComeTimesOut) {
  client = http::Client({.header_timeout = 20ms});
  for (const std::size_t size : {std::size_t{1}, std::size_t{20'000}}) {
    auto call = start_post(std::string(size, 'x'));
    EXPECT_TRUE(failed_with(Errc::timeout, wait(call)));
  }
}

TEST_F(Wire, TheTimeForAHeadCountsFromTheEndOfTheRequest) {
  client = http::Client({.header_timeout = 20ms});
  bool has_finished = false;
  auto call = start_post(RequestBody::stream([&has_finished](BodyWriter& /*body*/) -> Task<> {
    has_finished = (co_await sleep(60ms)).has_value();
  }));
  EXPECT_TRUE(failed_with(Errc::timeout, wait(call)));
  EXPECT_TRUE(has_finished);
}

TEST_F(Wire, ABodyThatStallsEitherWayTimesOut) {
  client = http::Client({.body_timeout = 20ms});
  auto download = start_get();
  const Peer peer = server.accept();
  peer.answer(hello.substr(0, hello.size() - 1));
  EXPECT_TRUE(failed_with(Errc::timeout, wait(download)));
  peer.await_end();
  auto upload = start_post(endless());
  EXPECT_TRUE(failed_with(Errc::timeout, wait(upload)));
}

TEST_F(Wire, TheWholeCallHasALimitThatATrickleDoesNotExtend) {
  auto call = start({.url = server.url(), .timeout = 300ms});
  const Peer peer = server.accept();
  peer.answer(chunked);
  while (!call.done() && wait(peer.conn.write("1\r\nx\r\n"))) must(wait(sleep(2ms)));
  EXPECT_TRUE(failed_with(Errc::timeout, wait(call)));
}

TEST_F(Wire, DiallingHasALimit) {
  Resolver never = [](NameQuery /*query*/) -> Task<Result<Addresses>> {
    co_return std::unexpected((co_await sleep({})).error());
  };
  client = http::Client({.dial_timeout = 10ms, .dial = {.resolver = never}});
  EXPECT_TRUE(failed_with(Errc::timeout, wait(client.get("http://slow.test/"))));
}

TEST_F(Wire, AHostNamedUnixIsNoSocketPath) {
  const Address address = must(Address::parse(server.authority()));
  Resolver local = [address](NameQuery /*query*/) -> Task<Result<Addresses>> {
    co_return Addresses(1, address);
  };
  client = http::Client({.dial = {.resolver = local}});
  auto call = start({.url = "http://unix:" + std::to_string(address.port())});
  server.accept().answer(hello);
  EXPECT_EQ(text_of(call), "200 hello");
}

TEST_F(Wire, CancellingACallClosesItsConnection) {
  auto call = start_post(endless());
  const Peer peer = server.accept();
  EXPECT_THAT(peer.read_head(), HasSubstr("Transfer-Encoding: chunked"));
  call.cancel();
  EXPECT_TRUE(failed_with(Errc::cancelled, wait(call)));
  peer.await_end();
}

TEST_F(Wire, ARefusalEndsTheUploadAndIsDelivered) {
  client = http::Client({.dial = {.socket = fixed_buffers}});
  for (const bool is_streamed : {true, false}) {
    auto call = start_post(is_streamed ? endless() : RequestBody(noise(flood_size)));
    const Peer peer = server.accept();
    peer.answer(too_large);
    EXPECT_EQ(text_of(call), "413 big");
    EXPECT_EQ(client.idle_count(), 0U);
    EXPECT_LT(peer.await_end(), flood_size);
  }
}

TEST_F(Wire, ASuccessThatComesEarlyDoesNotEndTheUpload) {
  client = http::Client({.dial = {.socket = fixed_buffers}});
  const std::string body = noise(flood_size);
  auto call = start_post(body);
  const Peer peer = server.accept();
  peer.answer(hello);
  EXPECT_TRUE(peer.read(body.size()) == body);
  EXPECT_EQ(text_of(call), "200 hello");
  EXPECT_EQ(client.idle_count(), 1U);
}

TEST_F(Wire, AServerMayAnswerAsItReads) {
  client = http::Client({.dial = {.socket = fixed_buffers}});
  const std::string body = noise(flood_size);
  auto call = start_post(body);
  const Peer peer = server.accept();
  peer.answer("HTTP/1.1 200 OK\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n");
  for (int piece = 0; piece < 64; ++piece) peer.write(peer.read(body.size() / 64));
  EXPECT_TRUE(text_of(call) == "200 " + body);
}

TEST_F(Wire, ASourcesFailureIsTheCalls) {
  auto call = start_post(RequestBody::stream([](BodyWriter& /*body*/) -> Task<Result<void>> {
    co_return std::unexpected(Error(std::errc::connection_reset, "upstream"));
  }));
  EXPECT_THAT(text_of(call), HasSubstr("upstream"));
}

TEST_F(Wire, ASourceThatThrowsNeverLooksComplete) {
  Event has_head;
  auto thrower = start_post(RequestBody::stream([&has_head](BodyWriter& /*body*/) -> Task<> {
    (void)co_await has_head.wait();
    throw std::range_error("no more");
  }));
  const Peer peer = server.accept();
  (void)peer.read_head();
  has_head.set();
  EXPECT_THROW((void)wait(thrower), std::range_error);
  EXPECT_EQ(peer.await_end(), 0U);
}

TEST_F(Wire, AStreamMustHaveTheLengthThatItAnnounced) {
  const auto four = [](BodyWriter& body) -> Task<> { (void)co_await body.write("four"); };
  EXPECT_TRUE(failed_with(Errc::unexpected_eof, wait(start_post(RequestBody::stream(four, 5)))));
  EXPECT_TRUE(failed_with(Errc::frame_too_large, wait(start_post(RequestBody::stream(four, 3)))));
}

TEST_F(Wire, WithoutTheCloseAlertOnlyABodyWithALengthCounts) {
  const ScriptedServer secure(leaf_server());
  client = http::Client({.tls = trusting_client()});
  const auto outcome = [&](std::string_view response, bool with_alert) {
    auto call = start({.url = secure.url()});
    const Peer peer = secure.accept();
    peer.answer(response);
    with_alert ? must(peer.conn.close_write()) : peer.cut();
    Result<std::string> text = wait(call);
    client.close_idle();
    return text;
  };
  EXPECT_EQ(must(outcome(hello, false)), "200 hello");
  EXPECT_EQ(must(outcome("HTTP/1.1 200 OK\r\n\r\nhello", true)), "200 hello");
  EXPECT_TRUE(failed_with(tls::Errc::truncated, outcome("HTTP/1.1 200 OK\r\n\r\nhello", false)));
}

}  // namespace
}  // namespace netpark::test
