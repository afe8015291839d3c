#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <cstddef>
#include <string>

#include <nlohmann/json.hpp>

#include "command.hpp"
#include "scripted_server.hpp"

namespace netpark::cli::test {

inline constexpr std::size_t message_size = 64;  // The command's default.

inline nlohmann::json report_of(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.errors, "");
  return nlohmann::json::parse(outcome.output);
}

/// Counts each message before it answers, so the count is never behind the client's.
struct CountingServer {
  std::atomic<std::size_t> messages = 0;
  ScriptedServer server{[this](const Socket& client) {
    for (std::string message; !(message = client.read(message_size)).empty();) {
      ++messages;
      client.write(message);
    }
  }};
};

}  // namespace netpark::cli::test
