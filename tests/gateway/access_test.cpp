#include "gateway/access.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <netpark/http.hpp>
#include <netpark/netpark.hpp>

#include "gateway/credentials.hpp"

namespace netpark::gateway::access_tests {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using testing::ThrowsMessage;

const std::string secret(32, 's');

std::string token_for(std::string user) {
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  return make_token({.user = std::move(user), .expiry = now + std::chrono::hours(1)}, secret);
}

/// A server that answers with what its `Access` has decided.
class Door {
 public:
  explicit Door(AccessSettings settings) : access_(Settings{.access = std::move(settings)}) {
    runtime_.go(http::serve(listener_, [this](http::Request& request) { return answer(request); }));
  }

  /// The whole response. `headers` are lines without their breaks.
  [[nodiscard]] std::string ask(const std::vector<std::string>& headers,
                                const std::string& line = "GET / HTTP/1.1",
                                const std::string& host = "localhost") const {
    std::string request = line + "\r\nHost: " + host + "\r\nConnection: close\r\n";
    for (const std::string& header : headers) request += header + "\r\n";
    request += "\r\n";
    const Conn conn = wait(dial(listener_.address())).value();
    EXPECT_TRUE(wait(conn.write(request)));
    std::string response;
    while (const auto chunk = wait(conn.read())) response += chunk->view();
    return response;
  }

 private:
  [[nodiscard]] http::Response answer(const http::Request& request) const {
    if (request.method() == "OPTIONS") return access_.preflight(request);
    const auto grant = access_.admit(request);
    http::Response response = grant ? http::Response::text("user=" + std::string(grant->user()))
                                    : response_for(grant.error());
    access_.add_cors_headers(request, response);
    response.headers().add("Client", access_.client_of(request));
    response.headers().add("Protocol", choose_subprotocol(request).value_or("none"));
    return response;
  }

  Access access_;
  Listener listener_ = listen("127.0.0.1:0").value();
  Runtime runtime_{{.workers = 1}};
};

auto admits(const std::string& user) {
  return AllOf(StartsWith("HTTP/1.1 200"), testing::EndsWith("user=" + user));
}

auto refuses(int status, const std::string& reason) {
  return AllOf(StartsWith("HTTP/1.1 " + std::to_string(status)), HasSubstr(reason));
}

auto has_line(const std::string& header) { return HasSubstr("\r\n" + header + "\r\n"); }

void expect_invalid(const Settings& settings, const std::string& fix) {
  EXPECT_THAT([&] { validate(settings); }, ThrowsMessage<std::invalid_argument>(HasSubstr(fix)));
}

TEST(Access, TakesATokenFromEachPlaceInOrder) {
  const Door door({.keys = {secret}, .allowed_origins = {"http://localhost"}});
  const std::string header = "authorization: bEARER  " + token_for("header");
  const std::string protocol = "Sec-WebSocket-Protocol: chat, bearer, " + token_for("protocol");
  const std::string query = "GET /?a=b&token=" + token_for("query") + " HTTP/1.1";
  const std::string cookie = "Cookie: a=b; netpark_token=" + token_for("cookie");
  EXPECT_THAT(door.ask({cookie, protocol, header}, query), admits("header"));
  EXPECT_THAT(door.ask({cookie, protocol}, query),
              AllOf(admits("protocol"), has_line("Protocol: bearer")));
  EXPECT_THAT(door.ask({cookie, "Authorization: Basic YTpi"}, query), admits("query"));
  EXPECT_THAT(door.ask({cookie}), AllOf(admits("cookie"), has_line("Protocol: none")));
  EXPECT_THAT(door.ask({"Sec-WebSocket-Protocol: bearer"}), refuses(401, "Bearer TOKEN"));
}

TEST(Access, NeitherQuotesABadTokenNorLooksFurther) {
  const Door door({.keys = {secret}});
  const std::string good = token_for("ann");
  EXPECT_THAT(door.ask({"Authorization: Bearer x" + good}, "GET /?token=" + good + " HTTP/1.1"),
              AllOf(refuses(401, "not signed"), Not(HasSubstr(good.substr(good.rfind('.'))))));
}

TEST(Access, TakesAnExplicitTokenFromAnyOriginHostOrProxy) {
  EXPECT_THAT(Door({.keys = {secret}})
                  .ask({"Authorization: Bearer " + token_for("ann"), "Origin: https://other.test",
                        "Via: proxy"},
                       "POST / HTTP/1.0", "gateway.test"),
              AllOf(admits("ann"), Not(HasSubstr("Access-Control"))));
}

TEST(Access, CountsACookieOnlyFromAnOriginThatIsNamed) {
  const Door door({.keys = {secret}, .allowed_origins = {"HTTPS://App.test:443/", "*"}});
  const std::string cookie = "Cookie: netpark_token=" + token_for("ann");
  EXPECT_THAT(door.ask({cookie, "Origin: https://app.test"}, "POST / HTTP/1.1"), admits("ann"));
  for (const std::string origin :
       {"https://other.test", "http://app.test", "https://app.test:8",
        "https://app.test.other.test", "null", "*", "", "http://localhost"}) {
    EXPECT_THAT(door.ask({cookie, "Origin: " + origin}), refuses(403, "--allow-origin")) << origin;
  }
}

TEST(Access, CountsACookieWithNoOriginOnlyInAGetFromTheSameOrigin) {
  const Door door({.keys = {secret}, .allowed_origins = {"https://app.test"}});
  const std::string cookie = "Cookie: netpark_token=" + token_for("ann");
  const std::string get = "GET / HTTP/1.1";
  const auto refused = refuses(403, "cookie");
  EXPECT_THAT(door.ask({cookie}, get, "app.test"), admits("ann"));
  EXPECT_THAT(door.ask({cookie, "Sec-Fetch-Site: same-origin"}, get, "app.test"), admits("ann"));
  EXPECT_THAT(door.ask({cookie, "Sec-Fetch-Site: same-site"}, get, "app.test"), refused);
  EXPECT_THAT(door.ask({cookie, "Sec-Fetch-Site: cross-site"}, get, "app.test"), refused);
  EXPECT_THAT(door.ask({cookie}, "POST / HTTP/1.1", "app.test"), refused);
  EXPECT_THAT(door.ask({cookie}, get, "unlisted.test"), refused);
}

TEST(Access, GivesCorsToTheListedOriginsEvenInARefusal) {
  const Door door({.keys = {secret}, .allowed_origins = {"https://app.test"}});
  const auto allows =
      AllOf(has_line("Access-Control-Allow-Origin: https://app.test"),
            has_line("Access-Control-Allow-Credentials: true"), has_line("Vary: Origin"));
  EXPECT_THAT(door.ask({"Origin: https://app.test"}), AllOf(refuses(401, "token"), allows));
  EXPECT_THAT(door.ask({"Origin: https://app.test"}, "OPTIONS / HTTP/1.1"),
              AllOf(StartsWith("HTTP/1.1 204"), allows, HasSubstr("Last-Event-ID")));
  EXPECT_THAT(door.ask({"Origin: http://localhost"}, "OPTIONS / HTTP/1.1"),
              AllOf(refuses(403, "--allow-origin"), Not(HasSubstr("Access-Control"))));
}

TEST(Access, GivesCorsWithoutCredentialsToTheWildcard) {
  EXPECT_THAT(Door({.keys = {secret}, .allowed_origins = {"*"}})
                  .ask({"Origin: https://other.test"}, "OPTIONS / HTTP/1.1"),
              AllOf(has_line("Access-Control-Allow-Origin: *"), Not(HasSubstr("Credentials"))));
}

TEST(Access, RefusesAnOriginOrAProxyThatIsMalformed) {
  for (const std::string origin : {"", "null", "app.test", "https://", "https://app.test/page",
                                   "https://*.app.test", "https://a.test,https://b.test"}) {
    expect_invalid({.access = {.allowed_origins = {origin}}}, "is not an origin");
  }
  for (const std::string proxy : {"", "nginx", "10.0.0", "10.0.0.0/", "10.0.0.0/33", "10.0.0.0/8x",
                                  "10.0.0.1:80", "::/129", "/8", ":0"}) {
    SCOPED_TRACE(proxy);
    expect_invalid({.access = {.trusted_proxies = {proxy}}}, "is not a proxy's address");
  }
}

TEST(Access, BelievesForwardedAddressesOnlyFromTrustedProxies) {
  const std::string chain = "X-Forwarded-For: 192.0.2.1, 198.51.100.2";
  EXPECT_THAT(
      Door({.keys = {secret}, .trusted_proxies = {"10.0.0.0/8", "::/0", "unix:"}}).ask({chain}),
      has_line("Client: 127.0.0.1"));

  const Door door(
      {.keys = {secret}, .trusted_proxies = {"127.0.0.1", "172.16.0.0/12", "fd00::/8"}});
  EXPECT_THAT(door.ask({}), has_line("Client: 127.0.0.1"));
  EXPECT_THAT(door.ask({chain}), has_line("Client: 198.51.100.2"));
  EXPECT_THAT(door.ask({chain, "X-Forwarded-For: 172.31.0.1:80,fd12::1"}),
              has_line("Client: 198.51.100.2"));
  EXPECT_THAT(door.ask({chain + ", 172.32.0.1"}), has_line("Client: 172.32.0.1"));
  EXPECT_THAT(door.ask({chain + ", 2001:db8::1"}), has_line("Client: 2001:db8::1"));
  EXPECT_THAT(door.ask({chain + ", made up"}), has_line("Client: 127.0.0.1"));
}

TEST(AccessWithNoKey, ListensOnlyOnThisMachine) {
  for (const char* text : {":80", "0.0.0.0:80", "192.0.2.1:80", "[2001:db8::1]:80"}) {
    const Address address = Address::parse(text).value();
    expect_invalid({.listen = address}, "set --key");
    expect_invalid({.admin = address}, "set --key");
    EXPECT_NO_THROW(validate({.listen = address, .access = {.keys = {secret}}}));
  }
  for (const char* text : {"127.0.0.2:80", "[::1]:80", "unix:/run/gateway.sock"}) {
    EXPECT_NO_THROW(validate(Settings{.listen = Address::parse(text).value()}));
  }
  expect_invalid({.access = {.allowed_origins = {"*"}}}, "any web page");
}

TEST(AccessWithNoKey, TakesOnlyALocalHostAndOrigin) {
  const Door door({.allowed_origins = {"https://app.test"}});
  for (const std::string host :
       {"localhost", "localhost:3000", "127.0.0.1", "127.9.9.9:1", "[::1]", "[::1]:8080"}) {
    EXPECT_THAT(door.ask({"Origin: http://" + host}, "GET / HTTP/1.1", host),
                AllOf(admits(""), has_line("Access-Control-Allow-Origin: http://" + host)));
  }
  for (const std::string host : {"other.test", "localhost.other.test", "127.0.0.1.other.test:80",
                                 "0.0.0.0", "192.0.2.1:8080", "[::]"}) {
    EXPECT_THAT(door.ask({}, "GET / HTTP/1.1", host), refuses(403, "Host is foreign")) << host;
    EXPECT_THAT(door.ask({"Origin: http://" + host}), refuses(403, "--allow-origin")) << host;
  }
  EXPECT_THAT(door.ask({}, "GET / HTTP/1.1", "LocalHost"), admits(""));
  EXPECT_THAT(door.ask({"Origin: null"}), refuses(403, "Origin is foreign"));
  EXPECT_THAT(door.ask({"Origin: https://app.test"}), admits(""));
}

TEST(AccessWithNoKey, RefusesWhatAProxySends) {
  const Door door({.trusted_proxies = {"127.0.0.1"}});
  for (const std::string name :
       {"Forwarded", "X-Forwarded-For", "x-forwarded-proto", "X-Real-IP", "Via"}) {
    EXPECT_THAT(door.ask({name + ": 127.0.0.1"}), refuses(403, "proxy: set --key")) << name;
  }
  EXPECT_THAT(door.ask({}, "GET / HTTP/1.0"), refuses(403, "HTTP/1.0"));
}

}  // namespace
}  // namespace netpark::gateway::access_tests
