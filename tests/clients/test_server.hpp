#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <string>

#include <netpark/http.hpp>

#include "support/io_harness.hpp"

namespace netpark::test {

/// One server for all the clients, plain and over TLS.
///
///   /{path...}    the files in `site`
///   POST /echo    the body
///   /events       two events, then the end; after `Last-Event-ID: 2`, a third, and it stays open
///   /socket       a WebSocket echo, with compression and the subprotocols `v2` and `v1`; it closes
///                 with 4001 at the message `leave`, and reports how each connection ended
///   POST /report  reports the body
class TestServer : public testing::Test {
 protected:
  static constexpr std::size_t max_body = std::size_t{1} << 20;

  TestServer();

  /// The next one, or the error's message if none comes.
  std::string next_report();

 private:
  Channel<std::string> reports_{16};
  Listener plain_ = must(listen("127.0.0.1:0"));
  Listener secure_ = must(listen("127.0.0.1:0"));
  IoRuntime runtime_;

 protected:
  const std::string address = plain_.address().to_string();
  const std::string secure_address = secure_.address().to_string();
};

}  // namespace netpark::test
