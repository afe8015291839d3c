#pragma once

#include <string>

#include <netpark/tls/context.hpp>
#include <netpark/tls/handshake.hpp>
#include <netpark/tls/session.hpp>

#include "support/io_harness.hpp"
#include "tls/pki.hpp"

namespace netpark::test {

/// It shows `test_leaf`, unless `options` has identities.
tls::ServerContext leaf_server(tls::ServerOptions options = {});
/// It trusts `test_root`, unless `options` has roots.
tls::ClientContext trusting_client(tls::ClientOptions options = {});

struct Handshakes {
  Result<Conn> client;
  Result<Conn> server;
};

/// `raw.near` is the client.
Task<Handshakes> shake_hands(ConnPair raw, tls::ClientContext client, tls::ServerContext server,
                             std::string name = "localhost");
/// The same, for handshakes that must succeed.
Task<ConnPair> secure(Task<ConnPair> raw, tls::ClientContext client, tls::ServerContext server);

Task<ConnPair> in_memory();

}  // namespace netpark::test
