#pragma once

// The fixture of the one suite that every transport must pass. conn_transports_test.cpp lists the
// transports, and the other files here each test a part of the contract.
//
// Large strings are compared with EXPECT_TRUE, so that a failure does not print megabytes.

#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <string>
#include <tuple>

#include "support/io_harness.hpp"

namespace netpark::test {

using namespace std::chrono_literals;

struct Transport {
  const char* name;
  /// Two connected ends that hold less than `flood_size` in each direction.
  Task<ConnPair> (*connect)();
  /// Whether `abort` can tell the peer of itself. Otherwise the peer sees `eof`.
  bool can_reset = true;
};

struct RuntimeSetup {
  const char* name;
  RuntimeOptions options;
};

class ConnContract : public testing::TestWithParam<std::tuple<Transport, RuntimeSetup>> {
 protected:
  ConnContract();

  static const RuntimeOptions& options() { return std::get<RuntimeSetup>(GetParam()).options; }
  static Task<ConnPair> connect() { return std::get<Transport>(GetParam()).connect(); }

  /// What reading gives once the peer has aborted.
  static std::error_code reset() {
    if (!std::get<Transport>(GetParam()).can_reset) return Errc::eof;
    return std::make_error_code(std::errc::connection_reset);
  }

  /// Expects that a message passes each way, and nothing else before it.
  void expect_usable();

  const std::string flood = noise(flood_size);  // First, so that it outlives the tasks.
  IoRuntime runtime{options()};
  Conn near;
  Conn far;
};

// CTest runs each of these with io_uring, and again without.
inline constexpr std::array runtime_setups = {
    RuntimeSetup{"one_worker", {.workers = 1}},
    RuntimeSetup{"two_workers", {.workers = 2}},
};

inline std::string name_of(const testing::TestParamInfo<ConnContract::ParamType>& info) {
  return std::string(std::get<Transport>(info.param).name) + '_' +
         std::get<RuntimeSetup>(info.param).name;
}

}  // namespace netpark::test
