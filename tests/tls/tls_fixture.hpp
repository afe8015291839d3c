#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <utility>

#include "tls/tls_harness.hpp"

namespace netpark::test {

using namespace std::chrono_literals;

template <class T, class Cause>
testing::AssertionResult failed_with(Cause cause, const Result<T>& result) {
  if (result) return testing::AssertionFailure() << "it succeeded";
  if (result.error() == cause) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "it failed otherwise: " << result.error();
}

inline tls::Info info_of(const Conn& conn) { return tls::info(conn).value(); }

inline std::string peer_subject(const Conn& conn) {
  return info_of(conn).peer_certificate.value_or(tls::Certificate{.subject = "none"}).subject;
}

/// Each test runs for both versions of the protocol.
class TlsTest : public testing::TestWithParam<tls::Version> {
 protected:
  static bool is_tls_1_3() { return GetParam() == tls::Version::tls_1_3; }

  static tls::ClientContext client(tls::ClientOptions options = {}) {
    options.max_version = GetParam();
    return trusting_client(std::move(options));
  }

  Handshakes meet(const tls::ClientContext& from, const tls::ServerContext& to,
                  const std::string& name = "localhost") {
    return runtime.await(shake_hands(runtime.await(in_memory()), from, to, name));
  }

  /// Ends that have exchanged a message, and so any ticket.
  ConnPair talk(const tls::ClientContext& from, const tls::ServerContext& to,
                const std::string& name = "localhost") {
    Handshakes ends = meet(from, to, name);
    ConnPair pair{must(std::move(ends.client)), must(std::move(ends.server))};
    must(runtime.await(pair.far.write("hello")));
    EXPECT_EQ(text_of(runtime.await(pair.near.read())), "hello");
    return pair;
  }

  IoRuntime runtime{{.workers = 2}};
};

inline auto both_versions() {
  return testing::Values(tls::Version::tls_1_2, tls::Version::tls_1_3);
}

inline std::string version_name(const testing::TestParamInfo<tls::Version>& info) {
  return info.param == tls::Version::tls_1_3 ? "tls13" : "tls12";
}

}  // namespace netpark::test
