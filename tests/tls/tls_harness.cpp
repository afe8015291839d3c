#include "tls/tls_harness.hpp"

#include <utility>

#include <netpark/io/pipe.hpp>
#include <netpark/runtime/job.hpp>

namespace netpark::test {

tls::ServerContext leaf_server(tls::ServerOptions options) {
  if (options.identities.empty()) options.identities.push_back(test_leaf().identity());
  return must(tls::ServerContext::create(std::move(options)));
}

tls::ClientContext trusting_client(tls::ClientOptions options) {
  if (options.roots.empty()) options.roots = test_root().as_roots();
  return must(tls::ClientContext::create(std::move(options)));
}

Task<Handshakes> shake_hands(ConnPair raw, tls::ClientContext client, tls::ServerContext server,
                             std::string name) {
  auto accepting = go(tls::accept(std::move(raw.far), std::move(server)));
  Handshakes ends;
  ends.client = co_await tls::connect(std::move(raw.near), std::move(name), std::move(client));
  ends.server = co_await accepting;
  co_return ends;
}

Task<ConnPair> secure(Task<ConnPair> raw, tls::ClientContext client, tls::ServerContext server) {
  ConnPair pair = co_await raw;
  Handshakes ends = co_await shake_hands(std::move(pair), std::move(client), std::move(server));
  pair = {must(std::move(ends.client)), must(std::move(ends.server))};
  co_return pair;
}

Task<ConnPair> in_memory() {
  auto ends = pipe();
  ConnPair pair{std::move(ends.first), std::move(ends.second)};
  co_return pair;
}

}  // namespace netpark::test
