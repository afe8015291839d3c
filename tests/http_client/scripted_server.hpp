#pragma once

// A test starts a call as a job, and plays the server itself, byte by byte, on its own thread.

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include <netpark/http/client.hpp>
#include <netpark/net/listener.hpp>

#include "support/runtime_helpers.hpp"
#include "tls/tls_harness.hpp"

namespace netpark::test {

using namespace std::chrono_literals;
using http::ClientErrc;
using testing_runtime::failed_with;
using testing_runtime::succeeded;

inline constexpr std::string_view hello = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello";

/// The server's end of a connection. Its methods throw if they fail, or wait for too long.
struct Peer {
  [[nodiscard]] std::string read_head() const;
  [[nodiscard]] std::string read(std::size_t size) const;
  void write(std::string_view bytes) const;
  /// Reads a head, which it returns, and writes `response`.
  std::string answer(std::string_view response) const;  // NOLINT(modernize-use-nodiscard)
  /// Discards input, and gives how much. It throws unless the client closes or resets.
  std::size_t await_end() const;  // NOLINT(modernize-use-nodiscard)
  /// Ends the stream under TLS, without the close alert.
  void cut() const;

  Conn conn;
  Conn socket;  // The same, unless there is TLS.
};

class ScriptedServer {
 public:
  explicit ScriptedServer(std::optional<tls::ServerContext> context = std::nullopt);

  [[nodiscard]] std::string authority() const { return listener_.address().to_string(); }
  [[nodiscard]] std::string url(std::string_view target = "/") const;
  [[nodiscard]] std::string ws_url(std::string_view target = "/") const;

  [[nodiscard]] Peer accept() const;
  [[nodiscard]] bool has_caller() const;

 private:
  Listener listener_;
  std::optional<tls::ServerContext> context_;
};

/// The status and the body, as `200 hello`.
Task<Result<std::string>> whole(Task<Result<http::ClientResponse>> call);

/// What the job gave, or its error's message.
std::string text_of(Job<Result<std::string>>& job);

class ScriptedTest : public ::testing::Test {
 protected:
  Job<Result<std::string>> start(http::ClientRequest request) {
    return runtime.go(whole(client.send(std::move(request))));
  }
  Job<Result<std::string>> start_get() { return start({.url = server.url()}); }
  /// Makes one call, which leaves a connection in the pool.
  Peer warm_up(const ScriptedServer& at);

  IoRuntime runtime{{.workers = 2}};
  ScriptedServer server;
  http::Client client;
};

}  // namespace netpark::test
