#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>

#include <netpark/http.hpp>

#include "support/io_harness.hpp"
#include "support/scratch_folder.hpp"

namespace netpark::test {

/// A response as it came.
struct Answer {
  explicit Answer(const std::string& bytes)
      : status(std::stoi(bytes.substr(bytes.find(' ')))),
        head(bytes.substr(0, bytes.find("\r\n\r\n") + 2)),
        body(bytes.substr(head.size() + 2)) {}

  /// Empty if there is none.
  [[nodiscard]] std::string header(const std::string& name) const {
    const std::size_t line = head.find("\r\n" + name + ": ");
    if (line == std::string::npos) return {};
    const std::size_t value = line + name.size() + 4;
    return head.substr(value, head.find('\r', value) - value);
  }

  int status;
  std::string head;
  std::string body;
};

/// Serves `public` at `/static/`. Beside that folder lies `secret.txt`. Requests are written by
/// hand, so that no client tidies their paths.
class Site : public testing::Test {
 protected:
  static constexpr std::chrono::seconds written_at{784'111'777};
  inline static const std::string written = "Sun, 06 Nov 1994 08:49:37 GMT";

  Site() {
    folder.put("secret.txt", "secret");
    put("digits.txt", "0123456789");
    routes.any("/static/{path...}", http::files(root));
    runtime.go(http::serve(listener, routes));
  }

  std::filesystem::path put(const std::filesystem::path& name, std::string_view contents,
                            std::chrono::milliseconds since_epoch = written_at) {
    std::filesystem::path path = folder.put("public" / name, contents);
    const std::chrono::sys_time<std::chrono::milliseconds> time(since_epoch);
    std::filesystem::last_write_time(path, std::chrono::file_clock::from_sys(time));
    return path;
  }

  /// `lines` are headers, with line breaks between them.
  static std::string request(const std::string& method, const std::string& target,
                             const std::string& lines = "") {
    return method + ' ' + target + " HTTP/1.1\r\nHost: test\r\nConnection: close\r\n" + lines +
           (lines.empty() ? "\r\n" : "\r\n\r\n");
  }

  Conn connect() { return must(runtime.await(dial(listener.address(), {}))); }

  Answer exchange(const Conn& conn, const std::string& bytes) {
    must(runtime.await(conn.write(bytes)));
    return Answer(runtime.await(read_to_end(conn)));
  }

  Answer ask(const std::string& method, const std::string& target, const std::string& lines = "") {
    return exchange(connect(), request(method, target, lines));
  }
  Answer get(const std::string& target, const std::string& lines = "") {
    return ask("GET", target, lines);
  }
  Answer get_digits(const std::string& lines = "") { return get("/static/digits.txt", lines); }

  ScratchFolder folder;
  const std::filesystem::path root = folder.path() / "public";
  /// A test may add more before its first request.
  http::Router routes;
  const Listener listener = must(listen("127.0.0.1:0", {.socket = fixed_buffers}));
  IoRuntime runtime;
};

}  // namespace netpark::test
