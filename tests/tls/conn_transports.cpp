// A part of io_test, which so holds TLS to the contract of every other `Conn`.

#include <array>
#include <utility>

#include "io/conn_contract.hpp"
#include "tls/tls_harness.hpp"

namespace netpark::test {
namespace {

Task<ConnPair> over_tcp() {
  static const tls::ClientContext client = trusting_client();
  static const tls::ServerContext server = leaf_server();
  return secure(tcp_pair(), client, server);
}

/// A server has another engine than a client, and the contract asks more of `near` than of `far`.
Task<ConnPair> from_the_servers_side() {
  ConnPair pair = co_await over_tcp();
  std::swap(pair.near, pair.far);
  co_return pair;
}

Task<ConnPair> older_version_over_pipe() {
  static const tls::ClientContext client = trusting_client({.max_version = tls::Version::tls_1_2});
  static const tls::ServerContext server = leaf_server();
  return secure(in_memory(), client, server);
}

constexpr std::array tls_transports = {
    Transport{"tls13_client", over_tcp},
    Transport{"tls13_server", from_the_servers_side},
    Transport{"tls12_pipe", older_version_over_pipe},
};

INSTANTIATE_TEST_SUITE_P(Tls, ConnContract,
                         testing::Combine(testing::ValuesIn(tls_transports),
                                          testing::ValuesIn(runtime_setups)),
                         name_of);

}  // namespace
}  // namespace netpark::test
