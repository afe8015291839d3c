#pragma once

// A server on loopback, and a client that speaks bytes to it. A test's body stays on the main
// thread.

#include <chrono>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include <gtest/gtest.h>

#include <netpark/base/log.hpp>
#include <netpark/http/server.hpp>
#include <netpark/net/dial.hpp>
#include <netpark/runtime/cancellation.hpp>

#include "support/io_harness.hpp"
#include "tls/tls_harness.hpp"

namespace netpark::test {

struct RawReply {
  [[nodiscard]] int status() const { return std::stoi(head.substr(head.find(' '))); }
  [[nodiscard]] bool has(const std::string& line) const {
    return head.contains("\r\n" + line + "\r\n");
  }

  std::string head;
  std::string body;  ///< Only if it has a `Content-Length`.
};

/// Its methods throw if the connection fails.
struct RawClient {
  void send(std::string_view bytes) const { must(runtime->await(conn.write(bytes))); }
  [[nodiscard]] std::string read(std::size_t size) const {
    return std::string(must(runtime->await(conn.read_exact(size))).view());
  }
  [[nodiscard]] std::string read_through(std::string_view end) const {
    return std::string(must(runtime->await(conn.read_until(end))).view());
  }
  [[nodiscard]] std::string rest() const { return runtime->await(read_to_end(conn)); }
  /// Discards input, and gives the error that ends it.
  [[nodiscard]] std::error_code ending() const {
    for (;;) {
      if (const auto bytes = runtime->await(conn.read()); !bytes) return bytes.error().code();
    }
  }

  [[nodiscard]] RawReply head() const { return {.head = read_through("\r\n\r\n")}; }
  [[nodiscard]] RawReply reply() const {
    constexpr std::string_view field = "Content-Length: ";
    RawReply got = head();
    if (const std::size_t at = got.head.find(field); at != std::string::npos) {
      got.body = read(std::stoul(got.head.substr(at + field.size())));
    }
    return got;
  }
  [[nodiscard]] RawReply ask(std::string_view request) const {
    send(request);
    return reply();
  }

  IoRuntime* runtime;
  Conn conn;
};

/// `fields` are whole lines.
inline std::string raw_request(const std::string& line, const std::string& fields = "") {
  return line + " HTTP/1.1\r\nHost: here\r\n" + fields + "\r\n";
}

/// A test that sets `options.tls` gets clients that speak it.
class RawServerTest : public testing::Test {
 protected:
  void TearDown() override {
    stop();
    set_log_sink(earlier_sink_);
  }

  void start(http::Handler handler) {
    server = runtime.go(http::serve(listener, std::move(handler), options));
  }
  void stop() {
    listener.close();
    if (!server.done()) must(wait(std::move(server)));
  }

  RawClient connect() {
    Conn conn = must(runtime.await(dial(listener.address(), {.socket = fixed_buffers})));
    if (options.tls) conn = must(runtime.await(tls::connect(conn, "localhost", trusting_client())));
    conn.set_deadline(std::chrono::seconds(30));
    return {&runtime, conn};
  }

  bool comes(Event& event) {
    return runtime.await(with_timeout(std::chrono::seconds(30), event.wait())).has_value();
  }
  std::string logged() {
    const std::scoped_lock lock(mutex_);
    return lines_;
  }

  IoRuntime runtime{{.workers = 2}};
  Listener listener = must(listen("127.0.0.1:0", {.socket = fixed_buffers}));
  http::ServerOptions options{.grace = {}};
  Job<Result<void>> server;
  // For handlers to tell the test, and the other way.
  Event entered;
  Event released;
  Event cancelled;

 private:
  std::mutex mutex_;
  std::string lines_;
  LogSink earlier_sink_ = set_log_sink([this](LogLevel /*level*/, std::string_view line) {
    const std::scoped_lock lock(mutex_);
    lines_.append(line).append("\n");
  });
};

}  // namespace netpark::test
