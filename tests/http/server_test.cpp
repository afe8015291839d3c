#include <netpark/http/server.hpp>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <netpark/http/event_stream.hpp>
#include <netpark/http/router.hpp>
#include <netpark/io/pipe.hpp>
#include <netpark/runtime/sleep.hpp>

#include "http/raw_client.hpp"

namespace netpark::test {
namespace {

using namespace std::chrono_literals;
using http::BodyWriter;
using http::Request;
using http::Response;

const std::string hello = raw_request("GET /");
const std::string in_chunks = "Transfer-Encoding: chunked\r\n";
const std::string expects = "Expect: 100-continue\r\n";

std::string length_of(std::size_t size) {
  return "Content-Length: " + std::to_string(size) + "\r\n";
}

std::string post(const std::string& path, const std::string& body) {
  return raw_request("POST " + path, length_of(body.size())) + body;
}

http::Handler saying(const std::string& text) {
  return [text](Request& /*request*/) { return Response::text(text); };
}

http::Handler showing(const std::string& name) {
  return [name](Request& request) { return Response::text(name + '=' + request.param(name)); };
}

Task<Response> echo_body(Request& request) {
  if (request.query("unlimited")) request.set_body_limit(UINT64_MAX);
  Result<Buffer> body = co_await request.read_body();
  co_return Response::text(body ? std::move(*body) : Buffer());
}

Response echo_pieces(Request& request) {
  return Response::stream("text/plain", [&request](BodyWriter& body) -> Task<Result<void>> {
    request.set_body_limit(UINT64_MAX);
    while (const Result<Buffer> piece = co_await request.read()) must(co_await body.write(*piece));
    co_return {};
  });
}

/// Writes `abc`, with the `length` of the query, and then throws if that says so.
Response stream_abc(Request& request) {
  const std::optional<std::string> length = request.query("length");
  const auto produce = [&request](BodyWriter& body) -> Task<> {
    (void)co_await body.write("");
    (void)co_await body.write("abc");
    if (request.query("throw")) throw std::runtime_error("in the middle");
  };
  return Response::stream(
      "", produce, length ? std::optional<std::uint64_t>(std::stoul(*length)) : std::nullopt);
}

class HttpServer : public RawServerTest {
 protected:
  void serve() {
    routes.any("/", saying("hello"))
        .get("/large", saying(large))
        .post("/echo", echo_body)
        .post("/pieces", echo_pieces)
        .get("/abc", stream_abc)
        .any("/wait", [this](Request& request) { return wait_for_release(request); });
    start(routes);
  }

  Task<Response> wait_for_release(Request& request) {
    (void)co_await request.read_body();
    entered.set();
    if (!co_await released.wait()) cancelled.set();
    co_return Response::text("released");
  }

  /// It has sent `request`, whose handler has `entered`.
  RawClient waiting_client(const std::string& request = raw_request("GET /wait")) {
    const RawClient client = connect();
    client.send(request);
    EXPECT_TRUE(comes(entered));
    return client;
  }

  void expect_refusal(const std::string& request, int status) {
    const RawClient client = connect();
    EXPECT_EQ(client.ask(request).status(), status) << request.substr(0, 100);
    EXPECT_EQ(client.rest(), "");
  }

  void serve_events(const http::EventStreamOptions& stream_options, std::size_t size = 1) {
    const auto produce = [this, size](http::EventStream stream) -> Task<> {
      const std::string data(size, 'x');
      must(co_await stream.send({.data = data}));
      entered.set();
      if (!co_await released.wait()) cancelled.set();
    };
    start([=](Request& /*request*/) { return http::event_stream(produce, stream_options); });
  }

  const std::string large = noise(flood_size);
  http::Router routes;
};

TEST_F(HttpServer, AnswersPipelinedRequestsInOrder) {
  serve();
  const RawClient client = connect();
  client.send(raw_request("GET /wait") + post("/", "unread") + post("/echo", "read") +
              raw_request("GET /large") + raw_request("GET /", "Connection: close\r\n") + hello);
  ASSERT_TRUE(comes(entered));
  released.set();
  const RawReply first = client.reply();
  EXPECT_TRUE(first.head.starts_with("HTTP/1.1 200 OK\r\nDate: "));
  EXPECT_TRUE(first.has("Content-Type: text/plain; charset=utf-8"));
  EXPECT_EQ(first.body, "released");
  EXPECT_EQ(client.reply().body, "hello");
  EXPECT_EQ(client.reply().body, "read");
  EXPECT_TRUE(client.reply().body == large);
  EXPECT_TRUE(client.reply().has("Connection: close"));
  EXPECT_EQ(client.rest(), "");
}

TEST_F(HttpServer, APipelinedHeadIsJudgedAsAFirstOneIs) {
  options.max_head = 1000;
  http::Router inner;
  inner.get("/inner/{name}", [](Request& request) {
    return Response::text(std::string(request.method()) + ' ' + std::string(request.host()) + ' ' +
                          request.param("name") + ' ' + request.query("q").value_or("") + ' ' +
                          std::string(request.header("A").value_or("")));
  });
  routes.any("/inner/{rest...}", inner);
  serve();
  const std::size_t room = options.max_head - raw_request("GET /", "A: \r\n").size();
  const auto padded = [](std::size_t size) {
    return raw_request("GET /", "A: " + std::string(size, 'a') + "\r\n");
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {raw_request("GET /inner/%61?q=b", "A: c\r\n"), "GET here a b c"},
      {"GET /inner/a HTTP/1.0\r\n\r\n", "GET  a  "},
      {"\r\n" + hello, "hello"},
      {padded(room), "hello"},
      {padded(room + 1), "Request Header Fields Too Large\n"},
      {raw_request("GET /inner/a/b"), "Not Found\n"},
      {raw_request("GET /%zz"), "Bad Request\n"},
      {raw_request("GET /", "A: b\nC: d\r\n"), "Bad Request\n"},
      {raw_request("GET /", "A: b\r\n c\r\n"), "Bad Request\n"},
      {raw_request("POST /", length_of(0) + in_chunks), "Bad Request\n"},
  };
  for (const auto& [request, answer] : cases) {
    const RawClient client = connect();
    EXPECT_EQ(client.ask(hello + request + hello).body, "hello");
    EXPECT_EQ(client.reply().body, answer) << request;
  }
}

TEST_F(HttpServer, SpeaksHttp10) {
  serve();
  const RawClient client = connect();
  EXPECT_TRUE(
      client.ask("GET / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n").has("Connection: keep-alive"));
  EXPECT_TRUE(
      client.ask("GET /abc HTTP/1.0\r\nConnection: keep-alive\r\n\r\n").has("Connection: close"));
  EXPECT_EQ(client.rest(), "abc");
  expect_refusal("GET /none HTTP/1.0\r\n\r\n", 404);
}

TEST_F(HttpServer, RoutesByMethodAndTheMostSpecificPattern) {
  routes.get("/u/me", saying("me"))
      .get("/u/{id}", showing("id"))
      .put("/u/{name}", showing("name"))
      .get("/u/{id}/posts", showing("id"))
      .get("/u/{rest...}", showing("rest"));
  serve();
  const RawClient client = connect();
  const auto ask = [&client](const std::string& line) { return client.ask(raw_request(line)); };
  EXPECT_EQ(ask("GET /u/%6De?x").body, "me");
  EXPECT_EQ(ask("GET /u/a%2Fb%20%2541").body, "id=a/b %41");
  EXPECT_EQ(ask("PUT /u/me").body, "name=me");
  EXPECT_EQ(ask("GET /u/me/posts").body, "id=me");
  EXPECT_EQ(ask("GET /u/me/else/").body, "rest=me/else/");
  EXPECT_EQ(ask("GET /u/").body, "rest=");
  EXPECT_EQ(ask("GET /u").status(), 404);
  EXPECT_TRUE(ask("DELETE /u/me").has("Allow: GET, HEAD, PUT"));
  EXPECT_EQ(ask("OPTIONS *").status(), 204);
}

TEST_F(HttpServer, AMethodThatNoRouteKnowsIsNotImplemented) {
  routes.route("PURGE", "/cache", saying("purged"));
  serve();
  const RawClient client = connect();
  EXPECT_EQ(client.ask(raw_request("PURGE /echo")).status(), 405);
  EXPECT_EQ(client.ask(raw_request("BREW /echo")).status(), 501);
  EXPECT_EQ(client.ask(raw_request("BREW /")).body, "hello");
}

TEST_F(HttpServer, RefusesATargetThatIsNotForAnOriginServer) {
  serve();
  for (const char* line :
       {"GET /%zz", "GET *", "OPTIONS *?a", "GET u", "GET /a#b", "GET /?a#b", "GET http://a@b/",
        "GET http://:80/", "CONNECT /", "CONNECT a", "CONNECT a:"}) {
    expect_refusal(raw_request(line), 400);
  }
  expect_refusal(raw_request("CONNECT a:1"), 501);
  expect_refusal(raw_request("GET https://here/"), 421);
}

TEST_F(HttpServer, ARefusalOfHeadHasNoBody) {
  options.max_head = 100;
  serve();
  for (const std::string& fields :
       std::vector<std::string>{"A : b\r\n", "A: b\n", "A: " + std::string(100, 'b')}) {
    const RawClient client = connect();
    client.send(raw_request("HEAD /", fields));
    EXPECT_GE(client.head().status(), 400);
    EXPECT_EQ(client.rest(), "") << fields;
  }
}

TEST_F(HttpServer, SwitchesOnlyToAProtocolThatWasOffered) {
  start([](Request& request) {
    Response response = Response::take_over(
        101, [](const Conn& /*conn*/, Serving& /*serving*/) -> Task<> { co_return; });
    if (request.path() == "/") response.headers().add("Upgrade", "chat");
    return response;
  });
  const std::string offer = "Connection: upgrade\r\nUpgrade: other, CHAT\r\n";
  EXPECT_EQ(connect().ask(raw_request("GET /", offer)).status(), 101);
  EXPECT_EQ(connect().ask(raw_request("GET /unnamed", offer)).status(), 500);
  EXPECT_EQ(connect().ask("GET / HTTP/1.0\r\n" + offer + "\r\n").status(), 426);
  const RawReply unasked = connect().ask(hello);
  EXPECT_TRUE(unasked.status() == 426 && unasked.has("Upgrade: chat"));
}

TEST_F(HttpServer, MiddlewareRunsFromTheOutsideInAndSeesThePathThatIsRouted) {
  routes.use([](Request& request, const http::Handler& next) -> Task<Response> {
    request.attach(std::string("outer"));
    co_return (co_await next(request)).with_header("Seen", *request.attached<std::string>());
  });
  routes.use([](Request& request, const http::Handler& next) -> Task<Response> {
    *request.attached<std::string>() += ", inner";
    if (request.path() == "/admin") co_return Response::plain(403);
    co_return co_await next(request);
  });
  routes.get("/admin", saying("secret"));
  serve();
  const RawClient client = connect();
  EXPECT_TRUE(client.ask(raw_request("GET /none")).has("Seen: outer, inner"));
  EXPECT_EQ(client.ask(raw_request("GET /%61dmin")).status(), 403);
  EXPECT_EQ(client.ask(raw_request("GET http://here/admin")).status(), 403);
}

TEST_F(HttpServer, GivesTheQueryAHundredHeadersAndLargeCookies) {
  start([](Request& request) {
    std::string seen = request.query("q").value_or("none");
    for (const std::string_view part :
         {request.host(), request.path(), request.header("x-99").value_or("none"),
          request.cookie("b").value_or("none")}) {
      seen.append("|").append(part);
    }
    return Response::text(seen);
  });
  std::string fields = "Cookie: ab=" + std::string(8192, 'c') + "; b=\"2\"\r\n";
  for (int count = 0; count < 100; ++count) fields += "X-" + std::to_string(count) + ": v\r\n";
  EXPECT_EQ(connect().ask(raw_request("GET HTTP://there:1?q=a+b", fields)).body,
            "a b|there:1|/|v|2");
}

TEST_F(HttpServer, OnlyTheServerFramesAResponse) {
  routes.get("/lie", [](Request& /*request*/) {
    return Response::text("four")
        .with_header("content-length", "1")
        .with_header("Transfer-Encoding", "chunked");
  });
  routes.get("/empty", [](Request& /*request*/) { return Response::text("dropped", 204); });
  routes.get("/last",
             [](Request& /*request*/) { return Response().with_header("Connection", "close"); });
  serve();
  const RawClient client = connect();
  client.send(raw_request("HEAD /large") + raw_request("HEAD /abc"));
  EXPECT_TRUE(client.head().head.contains(length_of(large.size())));
  EXPECT_TRUE(client.head().head.starts_with("HTTP/1.1 200"));
  EXPECT_TRUE(client.ask(raw_request("GET /empty")).head.starts_with("HTTP/1.1 204"));
  const RawReply lie = client.ask(raw_request("GET /lie"));
  EXPECT_TRUE(lie.head.starts_with("HTTP/1.1 200"));
  EXPECT_FALSE(lie.head.contains("chunked") || lie.head.contains("content-length"));
  EXPECT_EQ(lie.body, "four");
  expect_refusal(raw_request("GET /last"), 200);
}

TEST_F(HttpServer, AHeadRouteWithNoBodyClaimsNoLength) {
  routes.route("HEAD", "/large", [](Request& /*request*/) { return Response(); });
  serve();
  const RawClient client = connect();
  client.send(raw_request("HEAD /large"));
  EXPECT_FALSE(client.head().head.contains("Content-Length"));
  EXPECT_EQ(client.ask(hello).body, "hello");
}

TEST_F(HttpServer, A205HasNoContent) {
  routes.get("/whole", [](Request& /*request*/) { return Response::plain(205); });
  routes.get("/stream", [](Request& request) { return stream_abc(request).with_status(205); });
  serve();
  const RawClient client = connect();
  EXPECT_TRUE(client.ask(raw_request("GET /whole")).has("Content-Length: 0"));
  EXPECT_TRUE(client.ask(raw_request("GET /stream")).has("Content-Length: 0"));
  EXPECT_TRUE(client.ask(hello).head.starts_with("HTTP/1.1 200"));
}

TEST_F(HttpServer, AnUpgradeThatIsOnlyOfferedIsAConnectionOption) {
  start([](Request& /*request*/) { return Response().with_header("Upgrade", "websocket"); });
  const RawReply reply = connect().ask(hello);
  EXPECT_TRUE(reply.has("Upgrade: websocket") && reply.has("Connection: Upgrade"));
}

TEST_F(HttpServer, ItsLastResponseIsNotLostToARequestThatFollows) {
  routes.get("/last", [this](Request& /*request*/) {
    entered.set();
    return Response::text(large).with_header("Connection", "close");
  });
  serve();
  const RawClient client = waiting_client(raw_request("GET /last") + hello);
  client.send(hello);  // This one stays in the socket.
  EXPECT_TRUE(client.reply().body == large);
  EXPECT_EQ(client.ending(), Errc::eof);
}

TEST_F(HttpServer, AThrowGivesA500AndALineWithoutTheQuery) {
  routes.get("/split", [](Request& request) { return Response::redirect(*request.query("to")); });
  routes.get("/switch", [](Request& /*request*/) { return Response(101); });
  serve();
  const RawClient client = connect();
  EXPECT_EQ(client.ask(raw_request("GET /split?to=%0D%0Asecret")).status(), 500);
  EXPECT_EQ(client.ask(raw_request("GET /switch")).status(), 500);
  EXPECT_EQ(client.ask(hello).body, "hello");
  EXPECT_TRUE(logged().starts_with("the handler of GET /split from 127.0.0.1:")) << logged();
  EXPECT_TRUE(logged().contains("line break") && logged().contains("take_over"));
  EXPECT_FALSE(logged().contains("secret"));
}

TEST_F(HttpServer, AmbiguousFramingGets400AndNothingAfterItIsServed) {
  serve();
  expect_refusal(raw_request("POST /echo", length_of(5) + in_chunks) + "0\r\n\r\n" + hello, 400);
  expect_refusal(raw_request("POST /echo", in_chunks) + "1\nx\r\n0\r\n\r\n" + hello, 400);
  expect_refusal("GET / HTTP/1.1\nHost: here\n\n" + hello, 400);
}

TEST_F(HttpServer, LimitsTheHead) {
  serve();
  const std::size_t room = options.max_head - raw_request("GET /", "A: \r\n").size();
  const auto padded = [](std::size_t size) {
    return raw_request("GET /", "A: " + std::string(size, 'a') + "\r\n");
  };
  EXPECT_EQ(connect().ask(padded(room)).status(), 200);
  expect_refusal(padded(room + 1), 431);
  expect_refusal(raw_request("GET /" + std::string(options.max_head, 'a')), 414);
  expect_refusal("\r\n" + raw_request("GET /" + std::string(options.max_head, 'a')), 414);
  expect_refusal(raw_request(std::string(options.max_head, 'A') + " /"), 501);
}

TEST_F(HttpServer, LimitsTheBodyAndAClientThatIsStillSendingHearsWhy) {
  serve();
  const std::string most = noise(options.max_body);
  EXPECT_TRUE(connect().ask(post("/echo", most)).body == most);
  expect_refusal(post("/echo", most + 'x'), 413);
  expect_refusal(raw_request("POST /echo", in_chunks) + "1000001\r\n" + large, 413);
  EXPECT_EQ(connect().ask(post("/echo?unlimited", most + 'x')).body.size(), most.size() + 1);
}

TEST_F(HttpServer, SkipsOnlyASmallBodyThatWasNotRead) {
  serve();
  const std::string most(std::size_t{256} << 10, 'x');
  const RawClient client = connect();
  EXPECT_EQ(client.ask(post("/", most)).body, "hello");
  EXPECT_EQ(client.ask(hello).body, "hello");
  expect_refusal(post("/", most + 'x') + hello, 200);
  expect_refusal(raw_request("POST /", in_chunks) + hello, 200);
}

TEST_F(HttpServer, InvitesOnlyABodyThatIsWanted) {
  options.max_body = 3;
  serve();
  const RawClient client = connect();
  EXPECT_EQ(client.ask(raw_request("POST /echo", expects + length_of(3))).status(), 100);
  EXPECT_EQ(client.ask("abc").body, "abc");
  expect_refusal(raw_request("POST /echo", expects + length_of(4)), 413);
  expect_refusal(raw_request("POST /", expects + length_of(3)), 200);

  // Its limit is raised only after the head of the response has gone.
  EXPECT_EQ(client.ask(raw_request("POST /pieces", expects + length_of(4))).status(), 200);
  client.send("abcd");
  EXPECT_EQ(client.rest(), "4\r\nabcd\r\n0\r\n\r\n");
}

TEST_F(HttpServer, StreamsBothWaysAtOnce) {
  serve();
  const RawClient client = connect();
  EXPECT_TRUE(client.ask(raw_request("POST /pieces", in_chunks)).head.contains(in_chunks));
  for (const std::string_view chunk : {"2\r\nab\r\n", "a\r\n0123456789\r\n", "0\r\n\r\n"}) {
    client.send(chunk);
    EXPECT_EQ(client.read(chunk.size()), chunk);
  }
  EXPECT_EQ(client.ask(raw_request("GET /abc?length=3")).body, "abc");
  EXPECT_EQ(client.ask(hello).body, "hello");
}

TEST_F(HttpServer, ABrokenBodyNeverLooksWhole) {
  serve();
  const auto body_of = [this](const std::string& line) {
    const RawClient client = connect();
    client.send(raw_request(line) + hello);
    EXPECT_EQ(client.head().status(), 200);
    return client.rest();
  };
  EXPECT_EQ(body_of("GET /abc?throw"), "3\r\nabc\r\n");
  EXPECT_EQ(body_of("GET /abc?length=4"), "abc");
  EXPECT_EQ(body_of("GET /abc?length=2"), "");
  const RawClient old = connect();
  old.send("GET /abc?throw HTTP/1.0\r\n\r\n");
  EXPECT_EQ(old.ending(), std::errc::connection_reset);
  EXPECT_TRUE(logged().contains("in the middle"));
}

TEST_F(HttpServer, TimesOutAHeadAndABody) {
  options.header_timeout = 300ms;
  options.body_timeout = 50ms;
  serve();
  const RawClient silent = connect();
  const RawClient second = connect();
  second.send(hello + "GET / HT");
  expect_refusal("GET / HTTP/1.1\r\n", 408);
  expect_refusal(raw_request("POST /echo", length_of(2)) + 'a', 408);
  EXPECT_EQ(silent.rest(), "");
  EXPECT_EQ(second.reply().status(), 200);
  EXPECT_EQ(second.reply().status(), 408);
}

TEST_F(HttpServer, TimesOutAnIdleConnectionButNotAHandler) {
  options.idle_timeout = 300ms;
  serve();
  const RawClient busy = waiting_client();
  const RawClient idle = connect();
  EXPECT_EQ(idle.ask(hello).body, "hello");
  EXPECT_EQ(idle.rest(), "");
  released.set();
  EXPECT_EQ(busy.reply().body, "released");
  EXPECT_FALSE(cancelled.is_set());
}

TEST_F(HttpServer, AWriteThatTimesOutCancelsAHandlerThatIgnoresIt) {
  options.write_timeout = 50ms;
  start([this](Request& /*request*/) {
    return Response::stream("", [this](BodyWriter& body) -> Task<> {
      while (co_await sleep(1ms)) (void)co_await body.write(large);
      cancelled.set();
    });
  });
  const RawClient client = connect();
  client.send(hello);
  EXPECT_TRUE(comes(cancelled));
  EXPECT_EQ(client.ending(), std::errc::connection_reset);
}

TEST_F(HttpServer, AResetCancelsAHandler) {
  options.half_close_timeout = {};
  serve();
  for (const std::string& request : {raw_request("GET /wait"), post("/wait", large)}) {
    entered.reset();
    cancelled.reset();
    waiting_client(request).conn.abort();
    EXPECT_TRUE(comes(cancelled));
  }
}

TEST_F(HttpServer, AfterAHalfCloseTheWholeResponseArrives) {
  serve();
  const RawClient client = waiting_client();
  const RawClient downloader = connect();
  downloader.send(raw_request("GET /large"));
  must(client.conn.close_write());
  must(downloader.conn.close_write());
  EXPECT_TRUE(downloader.reply().body == large);
  released.set();
  EXPECT_EQ(client.reply().body, "released");
  EXPECT_EQ(client.rest(), "");
  EXPECT_FALSE(cancelled.is_set());
}

TEST_F(HttpServer, ALineBreakAfterTheLastRequestGetsNoAnswer) {
  serve();
  const RawClient client = connect();
  client.send(post("/echo", "body") + "\r\n");
  must(client.conn.close_write());
  EXPECT_EQ(client.reply().body, "body");
  EXPECT_EQ(client.rest(), "");
}

TEST_F(HttpServer, AHalfCloseLeavesAHandlerABoundedTime) {
  options.half_close_timeout = 20ms;
  serve();
  const RawClient client = waiting_client();
  must(client.conn.close_write());
  EXPECT_TRUE(comes(cancelled));
}

TEST_F(HttpServer, ABodyThatIsCutShortGets400) {
  serve();
  const RawClient client = connect();
  client.send(raw_request("POST /echo", length_of(2)) + 'a');
  must(client.conn.close_write());
  EXPECT_EQ(client.reply().status(), 400);
}

TEST_F(HttpServer, AShutdownClosesIdleConnectionsAndFinishesRequests) {
  options.grace = 1h;
  serve();
  const RawClient busy = waiting_client();
  const RawClient idle = connect();
  EXPECT_EQ(idle.ask(hello).body, "hello");
  listener.close();
  EXPECT_EQ(idle.rest(), "");
  EXPECT_FALSE(server.done());
  released.set();
  EXPECT_TRUE(busy.reply().has("Connection: close"));
  EXPECT_EQ(busy.rest(), "");
  EXPECT_FALSE(cancelled.is_set());
}

TEST_F(HttpServer, AShutdownCancelsWhatOutlastsTheGrace) {
  options.grace = 20ms;
  serve();
  const RawClient client = waiting_client();
  stop();
  EXPECT_TRUE(cancelled.is_set());
}

TEST_F(HttpServer, SpeaksTls) {
  options.tls = leaf_server();
  serve();
  const RawClient plain{&runtime, must(runtime.await(dial(listener.address())))};
  const RawClient client = connect();
  EXPECT_TRUE(client.ask(post("/echo", large)).body == large);
  EXPECT_EQ(client.ask(raw_request("GET https://localhost/")).body, "hello");
  expect_refusal(raw_request("GET /", "Host: twice\r\n") + large, 400);
  waiting_client().conn.abort();
  EXPECT_TRUE(comes(cancelled));
}

TEST_F(HttpServer, AnEventStreamHasHeartbeatsAndEndsAtAFin) {
  options.half_close_timeout = {};
  serve_events({.heartbeat = 10ms});
  const RawClient client = connect();
  const RawReply reply = client.ask(hello);
  EXPECT_TRUE(reply.has("Content-Type: text/event-stream") && reply.has("X-Accel-Buffering: no"));
  EXPECT_TRUE(client.read_through("data: x\n\n").ends_with("x\n\n"));
  EXPECT_EQ(client.read(6), ":\n\n:\n\n");
  must(client.conn.close_write());
  EXPECT_TRUE(comes(cancelled));
}

TEST_F(HttpServer, AnEventStreamDropsAClientThatTakesNothing) {
  serve_events({.heartbeat = 10ms}, flood_size);
  const RawClient client = waiting_client(hello);
  EXPECT_TRUE(comes(cancelled));
  EXPECT_EQ(client.ending(), std::errc::connection_reset);
}

TEST_F(HttpServer, AShutdownEndsAnEventStreamAtOnce) {
  options.grace = 1h;
  serve_events({});
  const RawClient client = waiting_client(hello);
  listener.close();
  EXPECT_TRUE(client.rest().ends_with("\r\n\r\ndata: x\n\n"));
  EXPECT_TRUE(cancelled.is_set());
}

Task<> send_one_large_event(http::EventStream stream) {
  const std::string data(flood_size, 'x');
  must(co_await stream.send({.data = data}));
}

Task<std::size_t> take_last_event_slowly() {
  const auto [near, far] = pipe();
  go(http::detail::tend_event_stream(near, send_one_large_event(http::EventStream(near)), {}));
  std::string received;
  while (const Result<Buffer> piece = co_await far.read()) {
    received += piece->view();
    (void)co_await sleep(1s);
  }
  co_return static_cast<std::size_t>(std::ranges::count(received, 'x'));
}

TEST(EventStream, ItsLastEventReachesASlowClient) {
  EXPECT_EQ(run(take_last_event_slowly(), {.virtual_clock = true}), flood_size);
}

}  // namespace
}  // namespace netpark::test
