#include <stdexcept>

#include "http/file_response.hpp"
#include "http_files/site.hpp"
#include "tls/tls_harness.hpp"

namespace netpark::test {
namespace {

using namespace std::chrono_literals;

const std::string second_before = "Sun, 06 Nov 1994 08:49:36 GMT";
const std::string second_after = "Sun, 06 Nov 1994 08:49:38 GMT";

using Files = Site;
using Ranges = Site;
using Conditions = Site;
using Folders = Site;
using OneFile = Site;

TEST_F(Files, ComeWithTheirDescription) {
  const Answer answer = get_digits();
  EXPECT_EQ(answer.status, 200);
  EXPECT_EQ(answer.body, "0123456789");
  EXPECT_EQ(answer.header("Content-Length"), "10");
  EXPECT_EQ(answer.header("Content-Type"), "text/plain; charset=utf-8");
  EXPECT_EQ(answer.header("X-Content-Type-Options"), "nosniff");
  EXPECT_EQ(answer.header("Accept-Ranges"), "bytes");
  EXPECT_EQ(answer.header("Cache-Control"), "no-cache");
  EXPECT_EQ(answer.header("Last-Modified"), written);
}

TEST_F(Files, OfAnySizeArriveWhole) {
  for (const std::size_t size : {std::size_t{0}, std::size_t{16 << 10} + 1, flood_size}) {
    const std::string contents = noise(size);
    put("data", contents);
    const Answer answer = get("/static/data");
    EXPECT_EQ(answer.header("Content-Length"), std::to_string(size));
    EXPECT_TRUE(answer.body == contents) << size;
  }
}

TEST_F(Files, ArriveOverTls) {
  const std::string contents = noise(300'000);
  put("data", contents);
  const Listener secure = must(listen("127.0.0.1:0"));
  runtime.go(http::serve(secure, routes, {.tls = leaf_server()}));
  const Conn conn = must(runtime.await(tls::dial(secure.address().to_string(), trusting_client())));
  EXPECT_TRUE(exchange(conn, request("GET", "/static/data", "Range: bytes=7-")).body ==
              contents.substr(7));
}

TEST_F(Files, FollowEachOtherOnAConnection) {
  const std::string contents = noise(100'000);
  put("data", contents);
  const Answer first = exchange(connect(), "GET /static/data HTTP/1.1\r\nHost: test\r\n\r\n" +
                                               request("GET", "/static/digits.txt"));
  ASSERT_TRUE(first.body.starts_with(contents));
  EXPECT_EQ(Answer(first.body.substr(contents.size())).body, "0123456789");
}

TEST_F(Files, HeadHasTheHeadersOfTheWholeAndNoBody) {
  const Answer answer = ask("HEAD", "/static/digits.txt", "Range: bytes=0-1");
  EXPECT_EQ(answer.status, 200);
  EXPECT_EQ(answer.header("Content-Length"), "10");
  EXPECT_EQ(answer.header("ETag"), get_digits().header("ETag"));
  EXPECT_EQ(answer.body, "");
}

TEST_F(Files, RefuseOtherMethods) {
  const Answer answer = ask("DELETE", "/static/digits.txt");
  EXPECT_EQ(answer.status, 405);
  EXPECT_EQ(answer.header("Allow"), "GET, HEAD");
}

TEST_F(Files, NamesAreDecodedOnce) {
  put(u8"caf\u00e9 +%41.txt", "found");
  put("vendors~1a2b.js", "found");
  EXPECT_EQ(get("/static/caf%C3%A9%20+%2541.txt?v=2").body, "found");
  EXPECT_EQ(get("/static/vendors~1a2b.js").body, "found");
}

TEST_F(Files, WhatIsMissingIsNotFound) {
  for (const std::string& name :
       std::initializer_list<std::string>{"none", "none/", "digits.txt/", "digits.txt/x", "%FF",
                                          std::string(300, 'x'), std::string(9'000, 'x')}) {
    EXPECT_EQ(get("/static/" + name).status, 404) << name;
  }
}

TEST_F(Files, NoPathLeadsOutOfTheRoot) {
  put("sub/file", "");
  const std::string absolute = (folder.path() / "secret.txt").generic_string();
  for (const std::string& name : std::initializer_list<std::string>{
           "../secret.txt", "sub/../../secret.txt", "%2e%2e/secret.txt", ".%2E/secret.txt",
           "..%2fsecret.txt", "%252e%252e/secret.txt", "%c0%ae%c0%ae/secret.txt", "..\\secret.txt",
           "sub%5c..%5c..%5csecret.txt", "digits.txt%00", "digits.txt%00.html", "..", absolute,
           http::percent_encode(absolute)}) {
    EXPECT_EQ(get("/static/" + name).status, 404) << name;
  }
}

TEST_F(Files, NoOtherSpellingGetsPastAGuardedRoute) {
  put("private/report", "secret");
  put("sub/file", "");
  routes.get("/static/private/{path...}", [](http::Request&) { return http::Response(403); });
  EXPECT_EQ(get("/static/private/report").status, 403);
  EXPECT_EQ(get("/static/%70rivate/report").status, 403);
  for (const std::string name : {"/private/report", "./private/report", "sub/../private/report",
                                 "private%2Freport", "private%2freport", "private%5Creport"}) {
    EXPECT_EQ(get("/static/" + name).status, 404) << name;
  }
}

TEST_F(Files, DotFilesAreHiddenButForWellKnown) {
  for (const std::string name :
       {".env", ".git/config", "sub/.key", ".well-known/.key", ".well-known.old/a", "ENV~1"}) {
    put(name, "secret");
    EXPECT_EQ(get("/static/" + name).status, 404) << name;
  }
  EXPECT_EQ(get("/static/%2Eenv").status, 404);
  put(".well-known/security.txt", "found");
  EXPECT_EQ(get("/static/.well-known/security.txt").body, "found");
}

TEST_F(Files, TakeTheirOptions) {
  put("start.TXT", "start");
  routes.get("/other/{path...}", http::files(root, {.index = "start.TXT",
                                                    .headers = {{"Cache-Control", "max-age=60"}},
                                                    .content_types = {{".txt", "text/x-own"}}}));
  const Answer answer = get("/other/");
  EXPECT_EQ(answer.body, "start");
  EXPECT_EQ(answer.header("Content-Type"), "text/x-own");
  EXPECT_EQ(answer.header("Cache-Control"), "max-age=60");
  EXPECT_EQ(get("/other/", "If-None-Match: *").header("Cache-Control"), "max-age=60");
  EXPECT_EQ(get("/other/", "Range: bytes=9-").header("Cache-Control"), "");
  EXPECT_EQ(get("/other/none").header("Cache-Control"), "");
}

TEST_F(Files, ARootThatIsNoFolderIsRefusedAtOnce) {
  EXPECT_THROW(http::files(root / "none"), std::invalid_argument);
  EXPECT_THROW(http::files(root / "digits.txt"), std::invalid_argument);
  EXPECT_THROW(http::files(""), std::invalid_argument);
}

TEST(FailureToOpen, IsLoggedAndNot404IfTheServerIsAtFault) {
  int lines = 0;
  const LogSink before = set_log_sink([&lines](LogLevel, std::string_view) { ++lines; });
  EXPECT_EQ(http::answer_failure_to_open(std::errc::permission_denied).status(), 404);
  EXPECT_EQ(lines, 0);
  EXPECT_EQ(http::answer_failure_to_open(std::errc::too_many_files_open).status(), 503);
  EXPECT_EQ(http::answer_failure_to_open(std::errc::io_error).status(), 500);
  EXPECT_EQ(lines, 2);
  set_log_sink(before);
}

TEST_F(Ranges, OneGivesItsBytes) {
  const Answer answer = get_digits("Range: bytes=2-4");
  EXPECT_EQ(answer.status, 206);
  EXPECT_EQ(answer.body, "234");
  EXPECT_EQ(answer.header("Content-Length"), "3");
  EXPECT_EQ(answer.header("Content-Range"), "bytes 2-4/10");
  EXPECT_EQ(answer.header("ETag"), get_digits().header("ETag"));
  EXPECT_EQ(get_digits("Range: bytes=-2").body, "89");
  EXPECT_EQ(get_digits("Range: bytes=7-").header("Content-Range"), "bytes 7-9/10");
}

TEST_F(Ranges, OnePastTheEndGivesTheSize) {
  const Answer answer = get_digits("Range: bytes=10-");
  EXPECT_EQ(answer.status, 416);
  EXPECT_EQ(answer.header("Content-Range"), "bytes */10");
}

TEST_F(Ranges, SeveralGiveTheWhole) {
  const Answer answer = get_digits("Range: bytes=0-1,4-5");
  EXPECT_EQ(answer.status, 200);
  EXPECT_EQ(answer.body, "0123456789");
}

TEST_F(Ranges, IfRangeMustNameThisVeryVersion) {
  const std::string tag = get_digits().header("ETag");
  const auto status = [this](const std::string& validator) {
    return get_digits("Range: bytes=2-4\r\nIf-Range: " + validator).status;
  };
  EXPECT_EQ(status(tag), 206);
  EXPECT_EQ(status(written), 206);
  for (const std::string& other : std::initializer_list<std::string>{
           "\"other\"", "W/" + tag, second_before, second_after, "*", ""}) {
    EXPECT_EQ(status(other), 200) << other;
  }
  EXPECT_EQ(get_digits("Range: bytes=99-\r\nIf-Range: \"other\"").status, 200);
}

TEST_F(Conditions, NotModifiedHasTheTagAndNoContent) {
  const std::string tag = get_digits().header("ETag");
  const Answer answer = get_digits("If-None-Match: " + tag);
  EXPECT_EQ(answer.status, 304);
  EXPECT_EQ(answer.header("ETag"), tag);
  EXPECT_EQ(answer.header("Content-Type") + answer.header("Content-Length") + answer.body, "");
  EXPECT_EQ(answer.header("Last-Modified"), "");
  EXPECT_EQ(ask("HEAD", "/static/digits.txt", "If-None-Match: " + tag).status, 304);
}

TEST_F(Conditions, AreJudgedInTheOrderOfTheStandard) {
  const std::string tag = get_digits().header("ETag");
  const std::initializer_list<std::pair<std::string, int>> cases = {
      {"If-None-Match: *", 304},
      {"If-None-Match: W/" + tag, 304},
      {"If-None-Match: \"a,b\", W/\"c\"," + tag, 304},
      {"If-None-Match: \"a\"\r\nIf-None-Match: " + tag, 304},
      {"If-None-Match: \"a,*\"", 200},
      {"If-None-Match: " + tag.substr(0, tag.size() - 1), 200},
      {"If-Match: *", 200},
      {"If-Match: \"a\", " + tag, 200},
      {"If-Match: W/" + tag, 412},
      {"If-Match: \"a\"", 412},
      {"If-Modified-Since: " + written, 304},
      {"If-Modified-Since: " + second_after, 304},
      {"If-Modified-Since: Sunday, 06-Nov-94 08:49:37 GMT", 304},
      {"If-Modified-Since: Sun Nov  6 08:49:37 1994", 304},
      {"If-Modified-Since: " + second_before, 200},
      {"If-Modified-Since: today", 200},
      {"If-Modified-Since: " + written + "\r\nIf-Modified-Since: " + written, 200},
      {"If-Unmodified-Since: " + written, 200},
      {"If-Unmodified-Since: today", 200},
      {"If-Unmodified-Since: " + second_before, 412},
      {"If-Unmodified-Since: " + second_before + "\r\nIf-Match: " + tag, 200},
      {"If-Modified-Since: " + written + "\r\nIf-None-Match: \"a\"", 200},
      {"If-Modified-Since: " + second_before + "\r\nIf-None-Match: " + tag, 304},
      {"If-None-Match: *\r\nIf-Match: \"a\"", 412},
      {"If-None-Match: *\r\nIf-Unmodified-Since: " + second_before, 412},
      {"Range: bytes=99-\r\nIf-None-Match: *", 304},
      {"Range: bytes=0-1\r\nIf-Match: \"a\"", 412},
  };
  for (const auto& [lines, status] : cases) EXPECT_EQ(get_digits(lines).status, status) << lines;
  EXPECT_EQ(get("/static/none", "If-Match: *").status, 404);
}

TEST_F(Conditions, AChangeOfTimeOrSizeChangesTheTag) {
  const std::string cached = "If-None-Match: " + get_digits().header("ETag");
  put("digits.txt", "9876543210", written_at + 10ms);
  EXPECT_EQ(get_digits(cached).body, "9876543210");
  EXPECT_EQ(get_digits("If-Modified-Since: " + written).status, 304) << "it has only seconds";
  put("digits.txt", "012");
  EXPECT_EQ(get_digits(cached).body, "012");
}

TEST_F(Conditions, AFileFromTheFutureIsDatedNowWhichResumesNothing) {
  put("digits.txt", "0123456789", 4'000'000'000s);
  const std::string modified = get_digits().header("Last-Modified");
  EXPECT_FALSE(modified.empty() || modified.contains("2096")) << modified;
  EXPECT_EQ(get_digits("Range: bytes=1-\r\nIf-Range: " + modified).status, 200);
}

TEST_F(Conditions, AFileWithNoRealDateIsNeverTakenForCached) {
  put("digits.txt", "0123456789", 1s);
  const Answer answer = get_digits("If-Modified-Since: " + written);
  EXPECT_EQ(answer.status, 200);
  EXPECT_EQ(answer.header("ETag") + answer.header("Last-Modified"), "");
}

TEST_F(Folders, ShowTheirIndex) {
  put("index.html", "top");
  put("a/b/index.html", "below");
  EXPECT_EQ(get("/static/").body, "top");
  const Answer answer = get("/static/a/b/");
  EXPECT_EQ(answer.body, "below");
  EXPECT_EQ(answer.header("Content-Type"), "text/html; charset=utf-8");
}

TEST_F(Folders, WithNoIndexAreNeitherListedNorGivenAway) {
  put("plain/file", "");
  put("odd/index.html/file", "");
  put("full/index.html", "");
  routes.get("/bare/{path...}", http::files(root, {.index = ""}));
  for (const char* target : {"/static/", "/static/plain", "/static/plain/", "/static/odd",
                             "/static/odd/", "/bare/", "/bare/full", "/bare/full/"}) {
    EXPECT_EQ(get(target).status, 404) << target;
  }
}

TEST_F(Folders, GetTheirSlashAndKeepTheQuery) {
  put("a/b c/index.html", "");
  const Answer answer = get("/static/a/b%20c?x=%2F&y");
  EXPECT_EQ(answer.status, 301);
  EXPECT_EQ(answer.header("Location"), "./b%20c/?x=%2F&y");
}

TEST_F(Folders, NeverRedirectToAnotherHost) {
  put("other.test/index.html", "");
  routes.get("/{path...}", http::files(root));
  EXPECT_EQ(get("/other.test").header("Location"), "./other.test/");
  for (const char* target :
       {"//other.test", "/\\other.test", "/%2Fother.test", "/%5Cother.test", "//other.test/.."}) {
    EXPECT_EQ(get(target).status, 404) << target;
  }
}

TEST_F(OneFile, IsAnsweredAsThoseOfAFolder) {
  routes.any("/{name}", [this](http::Request& request) {
    return http::file(request, root / (request.param("name") == "one" ? "digits.txt" : "none"));
  });
  EXPECT_EQ(get("/one").header("Content-Type"), "text/plain; charset=utf-8");
  EXPECT_EQ(get("/one", "Range: bytes=-3").body, "789");
  EXPECT_EQ(get("/one", "If-Modified-Since: " + written).status, 304);
  EXPECT_EQ(ask("POST", "/one", "If-None-Match: *\r\nRange: bytes=-3").body, "0123456789");
  EXPECT_EQ(get("/other").status, 404);
}

TEST_F(OneFile, GivenHeadersReplaceItsOwn) {
  routes.get("/", [this](http::Request& request) {
    return http::file(request, root / "digits.txt",
                      {{"Content-Type", "text/csv"},
                       {"ETag", "W/\"v1\""},
                       {"Last-Modified", second_after},
                       {"Content-Disposition", "attachment"}});
  });
  const Answer answer = get("/");
  EXPECT_EQ(answer.header("Content-Type"), "text/csv");
  EXPECT_EQ(answer.header("ETag"), "W/\"v1\"");
  EXPECT_EQ(answer.header("Last-Modified"), second_after);
  EXPECT_EQ(answer.header("Content-Disposition"), "attachment");
  EXPECT_EQ(answer.head.find("ETag"), answer.head.rfind("ETag"));
  EXPECT_EQ(get("/", "If-None-Match: \"v1\"").status, 304);
  EXPECT_EQ(get("/", "If-Match: \"v1\"").status, 412);
}

TEST_F(OneFile, ThatShrinksBreaksItsBodyAndTheConnection) {
  const auto path = put("data", noise(100'000));
  routes.get("/", [opened = must(File::open(path))](http::Request& request) {
    return http::file(request, opened, "application/octet-stream");
  });
  std::filesystem::resize_file(path, 50'000);
  const Conn conn = connect();
  must(runtime.await(conn.write("GET / HTTP/1.1\r\nHost: test\r\n\r\n")));
  std::size_t received = 0;
  while (const auto chunk = runtime.await(conn.read())) received += chunk->size();
  EXPECT_LT(received, 51'000U);
}

}  // namespace
}  // namespace netpark::test
