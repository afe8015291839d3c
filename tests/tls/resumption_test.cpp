#include <thread>

#include "tls/tls_fixture.hpp"

namespace netpark::test {
namespace {

class Resumption : public TlsTest {
 protected:
  bool resumes(const tls::ClientContext& from, const std::string& name = "a.test") {
    const ConnPair pair = talk(from, server, name);
    EXPECT_EQ(info_of(pair.near).resumed, info_of(pair.far).resumed);
    return info_of(pair.near).resumed;
  }

  const tls::Identity identity =
      test_root().issue({.names = "DNS:a.test,DNS:b.test,DNS:c.test"}).identity();
  tls::ServerContext server = leaf_server({.identities = {identity}});
};

INSTANTIATE_TEST_SUITE_P(, Resumption, both_versions(), version_name);

TEST_P(Resumption, AResumedSessionKnowsWhatTheFirstDid) {
  server = leaf_server(
      {.identities = {identity}, .alpn = {"h2"}, .client_roots = test_root().as_roots()});
  const auto alice =
      client({.alpn = {"h2"}, .identity = test_root().issue({.common_name = "alice"}).identity()});
  talk(alice, server, "a.test").near.abort();
  for (int round = 0; round < 3; ++round) {
    const ConnPair pair = talk(alice, server, "a.test");
    EXPECT_TRUE(info_of(pair.far).resumed);
    EXPECT_EQ(info_of(pair.far).server_name, "a.test");
    EXPECT_EQ(info_of(pair.far).alpn, "h2");
    EXPECT_EQ(peer_subject(pair.far), "CN=alice");
    EXPECT_EQ(peer_subject(pair.near), "CN=leaf");
  }
}

TEST_P(Resumption, ASessionIsNeverOfferedToAnotherHostOrPort) {
  const auto from = client();
  EXPECT_FALSE(resumes(from, "a.test"));
  EXPECT_FALSE(resumes(from, "b.test"));
  EXPECT_TRUE(failed_with(tls::Errc::certificate_wrong_host, meet(from, server, "d.test").client));
  const Handshakes on_a_port =
      runtime.await(shake_hands(runtime.await(tcp_pair()), from, server, "a.test"));
  EXPECT_FALSE(info_of(must(on_a_port.client)).resumed);
  EXPECT_TRUE(resumes(from, "A.TEST."));
}

TEST_P(Resumption, AFullCacheDropsItsOldestSession) {
  const auto from = client({.session_cache_size = 2});
  for (const char* name : {"a.test", "b.test", "c.test"}) EXPECT_FALSE(resumes(from, name));
  EXPECT_TRUE(resumes(from, "b.test"));
  EXPECT_TRUE(resumes(from, "c.test"));
  EXPECT_FALSE(resumes(from, "a.test"));
}

TEST_P(Resumption, EitherSideCanSwitchItOff) {
  const auto forgetful = client({.session_cache_size = 0});
  for (int round = 0; round < 2; ++round) EXPECT_FALSE(resumes(forgetful));
  server = leaf_server({.identities = {identity}, .resumption = false});
  const auto willing = client();
  for (int round = 0; round < 2; ++round) EXPECT_FALSE(resumes(willing));
}

TEST_P(Resumption, ItDoesNotOutlastAReloadOfEitherSide) {
  const auto from = client();
  EXPECT_FALSE(resumes(from));
  must(server.reload());
  EXPECT_FALSE(resumes(from));
  must(from.reload());
  EXPECT_FALSE(resumes(from));
  EXPECT_TRUE(resumes(from));
}

// OpenSSL reads the system's clock, so this waits on that.
TEST_P(Resumption, ItDoesNotOutlastEitherCertificate) {
  const KeyPair brief = test_root().issue({.valid_until = 3s});
  const auto brief_server = leaf_server({.identities = {brief.identity()}});
  const auto brief_client = client({.identity = brief.identity()});
  const auto strict_server = leaf_server({.client_roots = test_root().as_roots()});
  const auto from = client();
  talk(brief_client, strict_server);
  const auto expiry = info_of(talk(from, brief_server).near).peer_certificate.value().not_after;
  std::this_thread::sleep_until(expiry + 50ms);

  EXPECT_TRUE(failed_with(tls::Errc::certificate_expired, meet(from, brief_server).client));
  EXPECT_TRUE(
      failed_with(tls::Errc::certificate_expired, meet(brief_client, strict_server).server));
}

}  // namespace
}  // namespace netpark::test
