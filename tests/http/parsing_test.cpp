// What needs no socket: heads and bodies on a pipe with a virtual clock, headers, URLs and events.

#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <netpark/http/event_stream.hpp>
#include <netpark/http/router.hpp>
#include <netpark/http/url.hpp>

#include "http/date.hpp"
#include "http/header_lines.hpp"
#include "http/patience.hpp"
#include "http/split_input.hpp"
#include "support/io_harness.hpp"

namespace netpark::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

const std::string post_head = "POST / HTTP/1.1\r\nHost: h\r\n";
const std::string chunked = post_head + "Transfer-Encoding: chunked\r\n\r\n";
const std::string clean_end = name_of(Errc::eof);
const std::string invalid = name_of(Errc::invalid_frame);
const std::string too_large = name_of(Errc::frame_too_large);
constexpr http::BodyShape chunked_shape{.end = http::BodyShape::End::after_last_chunk};

void expect_on_every_split(const std::string& bytes, const std::string& transcript,
                           std::size_t limit = 1000) {
  for (const Pieces& pieces : every_split(bytes)) {
    ASSERT_EQ(requests_in(pieces, limit), transcript) << bytes << "\nsplit at " << pieces[0].size();
  }
}

TEST(RequestParsing, FindsPipelinedRequests) {
  expect_on_every_split(post_head + "content-LENGTH:\t3 \r\n\r\nabc\r\nGET /a?b HTTP/1.0\r\n\r\n" +
                            chunked + "2;x=\"a\\\"\"\r\nde\r\n00A ; y = z;w\r\n0\r\n\r\n56789\r\n" +
                            "0\r\nSum: 1\r\n\r\nPURGE /z HTTP/1.1\r\nHost:\r\n\r\n",
                        "POST /[abc]GET /a?b[]POST /[de0\r\n\r\n56789]PURGE /z[]" + clean_end);
}

TEST(RequestParsing, RefusesAmbiguousFraming) {
  for (const char* fields : {
           "Content-Length: 1\r\nTransfer-Encoding: chunked",
           "Transfer-Encoding: chunked\r\nContent-Length: 1",
           "Content-Length: 1\r\nContent-Length: 2",
           "Content-Length: 1\r\nContent-Length: 1",
           "Content-Length: 1, 1",
           "Content-Length: +1",
           "Content-Length: -1",
           "Content-Length: 0x1",
           "Content-Length:",
           "Content-Length: 18446744073709551616",
           "Content-Length : 1",
           "Content-Length:\r\n 1",
           "A: b\r\n\tContent-Length: 1",
           "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked",
           "Transfer-Encoding: chunked, chunked",
           "Transfer-Encoding: chunked, gzip",
           "Transfer-Encoding: identity",
           "Transfer-Encoding: \vchunked",
           "Transfer-Encoding:",
           "Transfer-Encoding: ,",
           "Transfer-Encoding: chunked;a=b",
           "Transfer-Encoding: a;b=\",chunked\"",
           "Content-Length: x\r\nExpect: more",
           "A: b\rContent-Length: 1",
           "Host: twice",
           ": nameless",
           "No colon",
       }) {
    expect_on_every_split(post_head + fields + "\r\n\r\n0\r\n\r\n", "400");
  }
  expect_on_every_split("POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n", "400");
  expect_on_every_split(post_head + "A: b\0c\r\n\r\n"s, "400");
  expect_on_every_split(post_head + "A: b\nContent-Length: 1\r\n\r\n", invalid);
  expect_on_every_split(post_head + "\n", invalid);
}

TEST(RequestParsing, IgnoresEmptyItemsOfAList) {
  for (const char* fields :
       {"Transfer-Encoding: , chunked", "Transfer-Encoding: chunked,\r\nExpect:",
        "Transfer-Encoding: chunked\r\nExpect: ,100-Continue, 100-continue"}) {
    EXPECT_EQ(requests_in({post_head + fields + "\r\n\r\n1\r\na\r\n0\r\n\r\n"}),
              "POST /[a]" + clean_end);
  }
}

TEST(RequestParsing, TakesOnlyAHostAndAPortAsHost) {
  const auto outcome = [](const std::string& host) {
    return http::parse_request_head("GET / HTTP/1.1\r\nHost: " + host + "\r\n\r\n").has_value();
  };
  for (const char* host : {"", "a", "a:", "a.b-c:80", "%41b:1", "[::1]", "[::ffff:1.2.3.4]:80"}) {
    EXPECT_TRUE(outcome(host)) << host;
  }
  for (const char* host : {"a:b:c", "a:1:2", "a:b", ":80", "a%4", "a@b", "a[", "::1", "[::1", "[]",
                           "[a]", "[::1]80", "[fe80::1%251]", "a b"}) {
    EXPECT_FALSE(outcome(host)) << host;
  }
}

TEST(RequestParsing, SaysWhatElseIsWrongWithAHead) {
  expect_on_every_split("GET / HTTP/1.1\r\n\r\n", "400");
  expect_on_every_split("GET / HTTP/1.1\r\nHost: a/b\r\n\r\n", "400");
  expect_on_every_split("GET /a b HTTP/1.0\r\n\r\n", "400");
  expect_on_every_split("GET /\r\n\r\n", "400");
  expect_on_every_split("PRI * HTTP/2.0\r\n\r\n", "505");
  expect_on_every_split(post_head + "Transfer-Encoding: gzip, chunked\r\n\r\n", "501");
  expect_on_every_split("GET / HTTP/1.1\r\nExpect: more\r\n\r\n", "400");
  expect_on_every_split(post_head + "Expect: more\r\n\r\n", "417");
  expect_on_every_split("\x16\x03\x01", invalid);
  expect_on_every_split("\r\n\r\n\r\n\r\n\r\nGET", invalid);
  expect_on_every_split(post_head, name_of(Errc::unexpected_eof));
}

TEST(RequestParsing, RefusesMalformedChunks) {
  for (const char* chunk : {"1\na\r\n",
                            "1\r\na\n",
                            "1\r\nab\r\n",
                            "\r\n",
                            " 1\r\n",
                            "1 \r\n",
                            "+1\r\n",
                            "0x1\r\n",
                            "g\r\n",
                            "1;a\rb\r\n",
                            "1;a\nb\r\n",
                            "1;a=\"\r\na\r\n",
                            "10000000000000001\r\n",
                            "0\r\nGET / HTTP/1.1\r\n",
                            "0\r\n A: b\r\n",
                            "0\r\nA: b\r\n c\r\n",
                            "1;\r\na\r\n",
                            "1;a b\r\na\r\n",
                            "1;a=\r\na\r\n",
                            "1;a=b \r\na\r\n",
                            "1;a=\"b\"c\r\na\r\n"}) {
    expect_on_every_split(chunked + chunk + "0\r\n\r\n", "POST /[" + invalid);
  }
  expect_on_every_split(chunked + "1\r\na\rb", "POST /[" + invalid);
  expect_on_every_split(chunked + "1\r\na\r\n0\r\n", "POST /[" + name_of(Errc::unexpected_eof));
}

TEST(RequestParsing, LimitsAreExact) {
  const std::string head = post_head + "\r\n";
  expect_on_every_split(head, "POST /[]" + clean_end, head.size());
  expect_on_every_split(head, too_large, head.size() - 1);

  const std::string half(50, 'x');
  const std::string body = chunked + "32\r\n" + half + "\r\n32\r\n" + half + "\r\n0\r\n\r\n";
  expect_on_every_split(body, "POST /[" + half + half + ']' + clean_end, 100);
  expect_on_every_split(body, "POST /[" + too_large, 99);
  expect_on_every_split(chunked + "1\r\na\r\nffffffffffffffff\r\n", "POST /[" + too_large);
}

TEST(RequestParsing, ExtensionsAndTrailersAreBounded) {
  const auto with = [](const std::string& start, const std::string& line, int count) {
    std::string bytes = chunked + start;
    while (count-- != 0) bytes += line;
    return requests_in({bytes + (start.empty() ? "0\r\n\r\n" : "\r\n")});
  };
  const std::string filler(1022, 'x');
  EXPECT_EQ(with("0\r\n", "A:" + filler + "\r\n", 64), "POST /[]" + clean_end);
  EXPECT_EQ(with("0\r\n", "A:" + filler + "\r\n", 65), "POST /[" + too_large);
  EXPECT_EQ(with("", "1;" + filler + "\r\na\r\n", 70), "POST /[" + too_large);
}

TEST(RequestParsing, SmallAndLargeChunksKeepTheirOrder) {
  const std::string data = noise(30'000);
  std::ostringstream bytes;
  bytes << chunked << std::hex;
  std::size_t done = 0;
  for (const std::size_t size : {1U, 5000U, 2U, 4096U, 4097U, 9000U, 3U, 7801U}) {
    bytes << size << "\r\n" << data.substr(std::exchange(done, done + size), size) << "\r\n";
  }
  const std::string whole = bytes.str() + "0\r\n\r\n";
  for (const std::size_t piece : {997U, 12'000U, 100'000U}) {
    EXPECT_TRUE(requests_in(split(whole, piece, piece), data.size()) ==
                "POST /[" + data + ']' + clean_end)
        << piece;
  }
}

Task<> read_all_twice(bool second_is_whole) {
  const auto [near, far] = pipe();
  http::BodyReader reader(chunked_shape, 100, {});
  go(feed(far, {"3\r\nabc\r\n", "3\r\ndef\r\n0\r\n\r\n"}, 2s));
  EXPECT_EQ(cause_of(co_await with_timeout(1s, reader.read_all(near))), Errc::timeout);
  if (!second_is_whole) {
    EXPECT_EQ(text_of(co_await reader.read(near)), "abc");
  }
  EXPECT_EQ(text_of(co_await reader.read_all(near)), second_is_whole ? "abcdef" : "def");
}

TEST(BodyReader, AReadThatIsCancelledLosesNothing) {
  in_virtual_time(read_all_twice(true));
  in_virtual_time(read_all_twice(false));
}

Task<std::error_code> read_with_pauses(Clock::duration pause) {
  const auto [near, far] = pipe();
  go(feed(far, split("abcdef", 1, 1), pause));
  http::BodyReader reader({.length = 6}, 100, 30s);
  co_return cause_of(co_await reader.read_all(near));
}

TEST(Patience, ABodyTimesOutOnlyWhenItStops) {
  EXPECT_EQ(in_virtual_time(read_with_pauses(29s)), no_error);
  EXPECT_EQ(in_virtual_time(read_with_pauses(38s)), Errc::timeout);
}

Task<> send_and_close(Conn conn, std::string_view text, std::error_code& outcome) {
  const std::array<Bytes, 2> pieces = {text.substr(0, 100'000), text.substr(100'000)};
  outcome = cause_of(co_await http::send(conn, pieces, 60s));
}

Task<std::error_code> send_with_pauses(Clock::duration pause) {
  auto [near, far] = pipe();
  const std::string text = noise(400'000);
  std::error_code outcome;
  Job<> sender = go(send_and_close(std::move(near), text, outcome));
  std::string received;
  while (const Result<Buffer> piece = co_await far.read()) {
    received += piece->view();
    (void)co_await sleep(pause);
  }
  co_await sender;
  EXPECT_TRUE(outcome ? text.starts_with(received) : text == received);
  co_return outcome;
}

TEST(Patience, AWriteTimesOutOnlyWhenThePeerStops) {
  EXPECT_EQ(in_virtual_time(send_with_pauses(59s)), no_error);
  EXPECT_EQ(in_virtual_time(send_with_pauses(76s)), Errc::timeout);
}

TEST(Headers, KeepOrderAndIgnoreCase) {
  http::Headers headers{{"A", "1"}, {"List", "x, Y"}, {"a", "2"}, {"Empty", ""}};
  const http::Headers copy = headers;
  EXPECT_EQ(headers.get("a"), "1");
  EXPECT_EQ(headers.get("empty"), "");
  EXPECT_EQ(headers.get("A: 1\r\nList"), std::nullopt);
  EXPECT_TRUE(headers.lists("list", "y"));
  EXPECT_FALSE(headers.lists("list", "xy"));
  headers.set("a", *headers.get("List"));
  headers.remove("LIST");
  std::string all;
  for (const http::Header& header : headers) all.append(header.name).append(header.value) += ';';
  EXPECT_EQ(all, "Empty;ax, Y;");
  EXPECT_EQ(copy.get("A"), "1");
}

TEST(Headers, GiveTheItemsOfAList) {
  const http::Headers headers{
      {"List", R"(, a ,,b;q="1,\",2")"}, {"Other", "x"}, {"list", R"("open\", c)"}};
  EXPECT_EQ(headers.items("LIST"), (Pieces{"a", R"(b;q="1,\",2")", R"("open\")", "c"}));
  EXPECT_TRUE(headers.items("None").empty());
}

TEST(Headers, RefuseWhatWouldSplitAMessage) {
  http::Headers headers{{"A", "1"}};
  for (const std::string& value : {"a\r\nB: c"s, "a\nb"s, "a\rb"s, "a\0b"s}) {
    EXPECT_THROW(headers.add("A", value), std::invalid_argument);
    EXPECT_THROW(headers.set("A", value), std::invalid_argument);
    EXPECT_THROW(headers.add(value, "1"), std::invalid_argument);
    EXPECT_THROW((void)http::Response::redirect(value), std::invalid_argument);
    EXPECT_THROW((void)http::Response(200, value, "body"), std::invalid_argument);
  }
  EXPECT_THROW(headers.add("", "1"), std::invalid_argument);
  EXPECT_EQ(headers.get("A"), "1");
}

TEST(Response, ItsContentTypeCanBeCopiedAndChangedLikeAnyField) {
  const auto lines_after = [](auto change) {
    http::Response response = http::Response::json("{}");
    change(response.headers());
    return std::string(http::HeaderLines::of(http::Headers(response.headers())));
  };
  const std::string json = "Content-Type: application/json\r\n";
  EXPECT_EQ(lines_after([](http::Headers& fields) { fields.add("A", "1"); }), json + "A: 1\r\n");
  EXPECT_EQ(lines_after([](http::Headers& fields) { fields.set("content-type", "a/b"); }),
            "content-type: a/b\r\n");
  EXPECT_EQ(lines_after([](http::Headers& fields) { fields.remove("Content-Type"); }), "");
  EXPECT_EQ(lines_after([](http::Headers& fields) { fields.remove("A"); }), json);
}

TEST(Response, ARedirectNamesAValidUrl) {
  EXPECT_EQ(http::Response::redirect("//[::1]/\\a b%20é?\"%#c").headers().get("Location"),
            "//[::1]/%5Ca%20b%20%C3%A9?%22%25#c");
}

TEST(Response, RefusesAStatusThatIsNotFinal) {
  for (const int status : {-1, 0, 100, 199, 1000}) {
    EXPECT_THROW((void)http::Response(status), std::invalid_argument);
  }
}

TEST(Url, EncodesAndDecodes) {
  const std::string bytes = noise(2000);
  EXPECT_EQ(http::percent_decode(http::percent_encode(bytes)), bytes);
  EXPECT_EQ(http::percent_encode("a/b c~"), "a%2Fb%20c~");
  for (const char* bad : {"%", "%4", "%4g", "%+4", "%-4"}) {
    EXPECT_EQ(http::percent_decode(bad), std::nullopt) << bad;
    EXPECT_EQ(http::canonical_path(bad), std::nullopt) << bad;
  }
  EXPECT_EQ(http::canonical_path("/%61%2fb/%3a%25\\\xC3%a9"), "/a%2Fb/:%25%5C%C3%A9");
  EXPECT_EQ(http::form_value("ab=0&%61=x+y%26%zz&a=2", "a"), "x y&%zz");
  EXPECT_EQ(http::form_value("b&a", "a"), "");
  EXPECT_EQ(http::form_value("b=a", "a"), std::nullopt);
  EXPECT_EQ(http::form_value("a+bcd=1&a+%62=2", "a b"), "2");
  EXPECT_EQ(http::form_fields("a=1&&%61=x+y=&b"),
            (std::vector<http::FormField>{{"a", "1"}, {"a", "x y="}, {"b", ""}}));
}

TEST(Router, RefusesMalformedAndRepeatedPatterns) {
  const http::Handler handler = [](http::Request& /*request*/) { return http::Response(); };
  http::Router router;
  router.get("/{taken}", handler);
  for (const char* pattern : {"", "a", "/{}", "/a{b}", "/{a}/{a}", "/{a...}/b", "/{other}"}) {
    EXPECT_THROW(router.get(pattern, handler), std::invalid_argument) << pattern;
  }
  EXPECT_THROW(router.route("G T", "/a", handler), std::invalid_argument);
}

TEST(Event, NoTextCanEndItOrAddAField) {
  EXPECT_EQ(http::encode({.data = "a\r\n\nid: b\rc\n", .type = "t", .id = "7", .retry = 2s}).view(),
            "event: t\nid: 7\nretry: 2000\ndata: a\ndata: \ndata: id: b\ndata: c\ndata: \n\n");
  EXPECT_EQ(http::encode({.data = ""}).view(), "data: \n\n");
  EXPECT_THROW((void)http::encode({.type = "a\rb"}), std::invalid_argument);
  EXPECT_THROW((void)http::encode({.id = "a\nb"}), std::invalid_argument);
}

TEST(Date, IsWrittenAsTheRfcHasIt) {
  EXPECT_EQ(http::format_date(std::chrono::sys_seconds(784'111'777s)),
            "Sun, 06 Nov 1994 08:49:37 GMT");
  EXPECT_EQ(http::format_date(std::chrono::sys_seconds(977'702'400s)),
            "Mon, 25 Dec 2000 00:00:00 GMT");
}

}  // namespace
}  // namespace netpark::test
