// What a handshake settles, whom it refuses, and what it then says.

#include <gmock/gmock.h>

#include <netpark/base/log.hpp>

#include "tls/tls_fixture.hpp"

namespace netpark::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

class Handshake : public TlsTest {
 protected:
  Handshakes meet_server_with(const CertificateRequest& request,
                              const std::string& name = "localhost") {
    return meet(client(), leaf_server({.identities = {test_root().issue(request).identity()}}),
                name);
  }

  /// A client of TLS 1.3 is done before the server has seen its certificate.
  Result<Buffer> first_read(const Result<Conn>& conn) {
    return conn ? runtime.await(conn->read()) : std::unexpected(conn.error());
  }
};

INSTANTIATE_TEST_SUITE_P(, Handshake, both_versions(), version_name);

TEST_P(Handshake, BothEndsCanTellWhatWasAgreed) {
  const KeyPair leaf = test_root().issue(
      {.common_name = "Zoë", .names = "DNS:a.test,IP:127.0.0.1,IP:::1,URI:spiffe://test/a"});
  const ConnPair pair = talk(client(), leaf_server({.identities = {leaf.identity()}}), "A.Test.");
  pair.near.close();
  for (const tls::Info& info : {info_of(pair.near), info_of(pair.far)}) {
    EXPECT_EQ(info.version, GetParam());
    EXPECT_THAT(info.cipher, EndsWith("_AES_128_GCM_SHA256"));
    EXPECT_EQ(info.server_name, "a.test");
    EXPECT_EQ(info.alpn, "");
    EXPECT_FALSE(info.resumed);
  }
  EXPECT_EQ(peer_subject(pair.far), "none");

  const tls::Certificate shown = info_of(pair.near).peer_certificate.value();
  EXPECT_EQ(shown.subject, "CN=Zoë");
  EXPECT_EQ(shown.issuer, "CN=root");
  EXPECT_THAT(shown.dns_names, ElementsAre("a.test"));
  EXPECT_THAT(shown.ip_addresses, ElementsAre("127.0.0.1", "::1"));
  EXPECT_THAT(shown.uris, ElementsAre("spiffe://test/a"));
  EXPECT_EQ(
      std::chrono::round<std::chrono::hours>(std::chrono::system_clock::now() - shown.not_before),
      1h);
  EXPECT_EQ(std::chrono::round<std::chrono::hours>(shown.not_after - shown.not_before), 25h);
  EXPECT_EQ(shown.pem, leaf.certificate);
}

TEST_P(Handshake, OtherConnectionsHaveNoInfo) {
  EXPECT_FALSE(tls::info(Conn()));
  EXPECT_FALSE(tls::info(runtime.await(in_memory()).near));
}

TEST_P(Handshake, DialChecksTheHostThatItWasGiven) {
  const Listener listener = must(listen("127.0.0.1:0"));
  const std::string port = ':' + std::to_string(listener.address().port());
  const auto dial_and_accept = [&](const std::string& host, const tls::ServerContext& server) {
    auto dialling = runtime.go(tls::dial(host + port, client()));
    const auto accepted =
        runtime.await(tls::accept(must(runtime.await(listener.accept())), server));
    const Result<Conn> conn = wait(dialling);
    return conn ? "as " + info_of(must(accepted)).server_name : conn.error().message();
  };
  EXPECT_EQ(dial_and_accept("localhost", leaf_server()), "as localhost");
  EXPECT_EQ(dial_and_accept("", leaf_server()), "as localhost");
  EXPECT_EQ(dial_and_accept("127.0.0.1", leaf_server()), "as ");  // An address is never sent.

  const auto other =
      leaf_server({.identities = {test_root().issue({.names = "DNS:a.test"}).identity()}});
  EXPECT_EQ(dial_and_accept("localhost", other),
            "TLS handshake with localhost (127.0.0.1" + port +
                "): the peer's certificate does not have this host among its alternative names");
}

TEST_P(Handshake, TheCertificateMustCoverTheHost) {
  const CertificateRequest request{.common_name = "common.test",
                                   .names = "DNS:*.a.test,DNS:b*.test,IP:::1"};
  for (const char* name : {"www.a.test", "::1", "[::1]", "::1%lo"}) {
    EXPECT_EQ(cause_of(meet_server_with(request, name).client), no_error) << name;
  }
  for (const char* name : {"a.test", "x.y.a.test", "bb.test", "common.test", "127.0.0.1", "::2"}) {
    const Handshakes ends = meet_server_with(request, name);
    EXPECT_TRUE(failed_with(tls::Errc::certificate_wrong_host, ends.client)) << name;
    EXPECT_TRUE(failed_with(tls::Errc::certificate_rejected, ends.server)) << name;
  }
  EXPECT_TRUE(failed_with(tls::Errc::certificate_wrong_host,
                          meet_server_with({.common_name = "localhost", .names = ""}).client));
}

TEST_P(Handshake, AServerNameThatCouldSwitchTheCheckOffIsRefused) {
  using namespace std::string_literals;
  for (const std::string& name :
       {""s, "."s, ".test"s, "*.test"s, "localhost:443"s, "localhost\0x"s, "[]"s}) {
    EXPECT_TRUE(
        failed_with(tls::Errc::invalid_server_name, meet(client(), leaf_server(), name).client))
        << name;
  }
}

TEST_P(Handshake, TheCertificateMustBeInDateAndForAServer) {
  std::string warning;
  const LogSink before = set_log_sink([&](LogLevel, std::string_view line) { warning = line; });
  const Handshakes expired = meet_server_with({.valid_from = -2h, .valid_until = -1h});
  set_log_sink(before);
  EXPECT_TRUE(failed_with(tls::Errc::certificate_expired, expired.client));
  EXPECT_THAT(expired.server.error().message(), EndsWith("certificate expired)"));
  EXPECT_THAT(warning, HasSubstr("CN=leaf has expired"));

  EXPECT_TRUE(
      failed_with(tls::Errc::certificate_premature, meet_server_with({.valid_from = 1h}).client));
  const Handshakes misused = meet_server_with({.usage = "clientAuth"});
  ASSERT_TRUE(failed_with(tls::Errc::certificate_invalid, misused.client));
  EXPECT_THAT(misused.client.error().message(), HasSubstr("certificate purpose"));
}

TEST_P(Handshake, TheChainMustLeadToARoot) {
  const KeyPair issuer = test_root().issue({.common_name = "issuer", .is_authority = true});
  const KeyPair alone = issuer.issue();
  const KeyPair chained{alone.certificate + issuer.certificate, alone.key};
  const auto outcome = [this](const KeyPair& shown, const tls::ClientContext& from) {
    return cause_of(meet(from, leaf_server({.identities = {shown.identity()}})).client);
  };
  EXPECT_EQ(outcome(chained, client()), no_error);
  EXPECT_EQ(outcome(alone, client()), tls::Errc::certificate_untrusted);
  EXPECT_EQ(outcome(alone, client({.roots = issuer.as_roots()})), no_error);
  EXPECT_EQ(outcome(alone, client({.roots = alone.as_roots()})), no_error);
  EXPECT_EQ(outcome(chained, tls::ClientContext()), tls::Errc::certificate_untrusted);
  EXPECT_EQ(outcome(alone, client({.insecure_skip_verify = true})), no_error);

  const KeyPair forged = test_leaf().issue({.common_name = "forged"});
  EXPECT_EQ(outcome({forged.certificate + test_leaf().certificate, forged.key}, client()),
            tls::Errc::certificate_invalid);
}

TEST_P(Handshake, AServerShowsTheCertificateForTheNameAskedFor) {
  const auto identity = [](const char* common_name, const char* names) {
    return test_root().issue({.common_name = common_name, .names = names}).identity();
  };
  const auto server =
      leaf_server({.identities = {identity("first", "DNS:a.test"), identity("wild", "DNS:*.B.test"),
                                  identity("exact", "DNS:c.test,DNS:www.b.test"),
                                  identity("shadowed", "DNS:c.test")}});
  const auto shown_for = [&](const char* name) {
    return peer_subject(talk(client({.insecure_skip_verify = true}), server, name).near);
  };
  EXPECT_EQ(shown_for("api.b.test"), "CN=wild");
  EXPECT_EQ(shown_for("www.b.test"), "CN=exact");
  EXPECT_EQ(shown_for("c.test"), "CN=exact");
  for (const char* other : {"a.test", "b.test", "x.y.b.test", "dotless", "127.0.0.1"}) {
    EXPECT_EQ(shown_for(other), "CN=first") << other;
  }
}

TEST_P(Handshake, TheServersFavouriteProtocolWinsAndNoneInCommonFails) {
  const auto server = leaf_server({.alpn = {"h2", "http/1.1"}});
  const ConnPair pair = talk(client({.alpn = {"x", "http/1.1", "h2"}}), server);
  EXPECT_EQ(info_of(pair.near).alpn, "h2");
  EXPECT_EQ(info_of(pair.far).alpn, "h2");
  EXPECT_EQ(info_of(talk(client(), server).far).alpn, "");
  EXPECT_EQ(info_of(talk(client({.alpn = {"h2"}}), leaf_server()).near).alpn, "");

  const Handshakes ends = meet(client({.alpn = {"h", "h22"}}), server);
  EXPECT_TRUE(failed_with(tls::Errc::no_common_protocol, ends.client));
  EXPECT_TRUE(failed_with(tls::Errc::no_common_protocol, ends.server));
}

TEST_P(Handshake, VersionsMustOverlap) {
  const tls::Version other = is_tls_1_3() ? tls::Version::tls_1_2 : tls::Version::tls_1_3;
  const Handshakes ends = meet(client({.min_version = GetParam()}),
                               leaf_server({.min_version = other, .max_version = other}));
  EXPECT_TRUE(failed_with(tls::Errc::no_common_version, ends.client));
  EXPECT_TRUE(failed_with(tls::Errc::no_common_version, ends.server));
}

TEST_P(Handshake, AServerCanDemandAClientCertificate) {
  const KeyPair staff = KeyPair::new_root("staff");
  const auto alice = client({.identity = staff.issue({.common_name = "alice"}).identity()});
  const auto stranger = client({.identity = test_leaf().identity()});
  const auto strict = leaf_server({.client_roots = staff.as_roots()});
  const auto lenient =
      leaf_server({.client_roots = staff.as_roots(), .client_certificate_optional = true});

  for (const tls::ServerContext& server : {strict, lenient}) {
    EXPECT_EQ(peer_subject(talk(alice, server).far), "CN=alice");
    const Handshakes ends = meet(stranger, server);
    EXPECT_TRUE(failed_with(tls::Errc::certificate_untrusted, ends.server));
    EXPECT_TRUE(failed_with(tls::Errc::certificate_rejected, first_read(ends.client)));
  }
  EXPECT_EQ(peer_subject(talk(client(), lenient).far), "none");
  EXPECT_EQ(peer_subject(talk(alice, leaf_server()).far), "none");

  const Handshakes ends = meet(client(), strict);
  EXPECT_TRUE(failed_with(tls::Errc::certificate_required, ends.server));
  // TLS 1.2 has no alert of its own for this.
  EXPECT_TRUE(failed_with(is_tls_1_3() ? tls::Errc::certificate_required : tls::Errc::peer_alert,
                          first_read(ends.client)));
}

TEST_P(Handshake, APeerThatSpeaksSomethingElseIsNamedAsSuch) {
  const auto outcome = [this](bool as_server, std::string_view bytes) {
    const ConnPair raw = runtime.await(in_memory());
    must(runtime.await(raw.near.write(bytes)));
    must(raw.near.close_write());
    return cause_of(runtime.await(as_server ? tls::accept(raw.far, leaf_server())
                                            : tls::connect(raw.far, "localhost", client())));
  };
  EXPECT_EQ(outcome(true, "GET / HTTP/1.1\r\nHost: a\r\n\r\n"), tls::Errc::plain_http);
  EXPECT_EQ(outcome(true, "SSH-2.0-OpenSSH_9.2\r\n"), tls::Errc::not_tls);
  EXPECT_EQ(outcome(false, "HTTP/1.1 400 Bad Request\r\n\r\n"), tls::Errc::not_tls);
  for (const bool as_server : {true, false}) {
    EXPECT_EQ(outcome(as_server, ""), tls::Errc::handshake_abandoned);
    EXPECT_EQ(outcome(as_server, "\x16\x03"), tls::Errc::handshake_abandoned);
  }
}

TEST_P(Handshake, ItFailsAtOnceWithNoConnectionOrNoContext) {
  EXPECT_TRUE(failed_with(Errc::closed, runtime.await(tls::accept({}, leaf_server()))));
  EXPECT_TRUE(failed_with(Errc::closed, runtime.await(tls::connect({}, "localhost", client()))));
  EXPECT_TRUE(failed_with(tls::Errc::no_certificate, meet(client(), {}).server));
}

TEST_P(Handshake, ItCanBeCancelledAndThenLetsGoOfTheConnection) {
  ConnPair raw = runtime.await(in_memory());
  auto accepting = runtime.park(tls::accept(std::move(raw.far), leaf_server()));
  accepting.cancel();
  EXPECT_TRUE(failed_with(Errc::cancelled, wait(accepting)));
  EXPECT_TRUE(failed_with(Errc::eof, runtime.await(raw.near.read())));
}

TEST_P(Handshake, ItCanFollowPlainTextAndAPeek) {
  const ConnPair raw = runtime.await(tcp_pair());
  must(runtime.await(raw.near.write("STARTTLS\n")));
  auto connecting = runtime.go(tls::connect(raw.near, "localhost", client()));
  EXPECT_EQ(text_of(runtime.await(raw.far.read_until("\n"))), "STARTTLS\n");
  EXPECT_EQ(text_of(runtime.await(raw.far.peek(1))), "\x16");
  const Conn far = must(runtime.await(tls::accept(raw.far, leaf_server())));
  runtime.go(echo(far));
  EXPECT_EQ(runtime.await(ping(must(wait(connecting)), 3, 8)), 3);
}

TEST_P(Handshake, OneTlsConnectionCanCarryAnother) {
  const ConnPair tunnel = talk(client(), leaf_server());
  const Handshakes ends = runtime.await(shake_hands(tunnel, client(), leaf_server()));
  runtime.go(echo(must(ends.server)));
  EXPECT_EQ(runtime.await(ping(must(ends.client), 3, 40'000)), 3);
}

}  // namespace
}  // namespace netpark::test
