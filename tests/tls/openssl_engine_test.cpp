// Two of libssl's engines, with nothing between them.

#include "tls/openssl_engine.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tls/client_settings.hpp"
#include "tls/context.hpp"
#include "tls/record_cipher.hpp"
#include "tls/tls_harness.hpp"

namespace netpark::tls::detail {
namespace {

using test::must;
using Progress = Engine::Progress;

struct EnginePair {
  /// The server's ticket is left in its output.
  explicit EnginePair(std::uint64_t records_per_key = Engine::most_records_per_key)
      : server(must(ContextAccess::settings_of(test::leaf_server()))),
        client(must(run(ContextAccess::settings_of(test::trusting_client()))), {"localhost"}, 0,
               records_per_key) {
    EXPECT_EQ(client.handshake(), Progress::needs_input);
    server.feed(client.take_output());
    EXPECT_EQ(server.handshake(), Progress::needs_input);
    client.feed(server.take_output());
    EXPECT_EQ(client.handshake(), Progress::made);
    server.feed(client.take_output());
    EXPECT_EQ(server.handshake(), Progress::made);
  }

  OpenSslEngine server;
  OpenSslEngine client;
};

std::string plaintext_of(Engine& engine, Bytes ciphertext) {
  engine.feed(Buffer::copy_of(ciphertext));
  Buffer plaintext;
  EXPECT_EQ(engine.decrypt_all(plaintext), Progress::needs_input);
  return std::string(plaintext.view());
}

TEST(OpenSslEngine, AKeyIsReplacedBeforeItWearsOut) {
  EnginePair ends(2);
  std::vector<bool> were_preceded;
  for (int round = 0; round < 5; ++round) {
    ASSERT_EQ(ends.client.encrypt("x"), Progress::made);
    const Buffer records = ends.client.take_output();
    were_preceded.push_back(announced_size(records.data()) < records.size());
    EXPECT_EQ(plaintext_of(ends.server, records), "x");
  }
  EXPECT_EQ(were_preceded, (std::vector{false, false, true, false, true}));
}

TEST(OpenSslEngine, FreeingItsBuffersLosesNoPartOfARecord) {
  EnginePair ends;
  ends.server.encrypt("one, ");
  ASSERT_FALSE(ends.server.update_keys());
  ends.server.encrypt("two");
  std::string received;
  const Buffer records = ends.server.take_output();
  for (const std::byte& byte : records) received += plaintext_of(ends.client, std::span(&byte, 1));
  EXPECT_EQ(received, "one, two");
}

TEST(SessionCache, KeepsNoSessionForMoreThanAWeek) {
  using namespace std::chrono_literals;
  SessionCache cache(1);
  const auto week_later = SessionCache::WallClock::now() + 7 * 24h;
  cache.store("server", *own(SSL_SESSION_new()));
  EXPECT_TRUE(cache.find("server", week_later - 1h));
  EXPECT_FALSE(cache.find("server", week_later + 1h));
  EXPECT_FALSE(cache.find("server"));
}

}  // namespace
}  // namespace netpark::tls::detail
