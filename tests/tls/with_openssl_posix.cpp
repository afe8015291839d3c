// Against `openssl s_client` and `openssl s_server`.

#include <gmock/gmock.h>

#include <cctype>
#include <future>

#include "tls/interop.hpp"

namespace netpark::test {
namespace {

using testing::HasSubstr;

class WithOpenSsl : public Interop {
 protected:
  /// `input` is all that it can read.
  Command openssl(const std::string& arguments, std::string_view input = "") {
    return Command({"/bin/sh", "-c", "exec \"$0\" " + arguments + " <\"$1\"", NETPARK_OPENSSL,
                    folder.put("input", input)});
  }

  Command s_client(const std::string& arguments, std::string_view input = "") {
    return openssl("s_client -ign_eof -verify_return_error -CAfile '" + root_file + "' -connect " +
                       listener.address().to_string() + ' ' + arguments,
                   input);
  }

  static std::string version() { return is_tls_1_3() ? "-tls1_3" : "-tls1_2"; }

  static std::string address_of(Command& server) {
    std::string line = server.read_output_line();
    while (!line.empty() && !line.starts_with("ACCEPT ")) line = server.read_output_line();
    return line.substr(line.find(' ') + 1);
  }
};

INSTANTIATE_TEST_SUITE_P(, WithOpenSsl, both_versions(), version_name);

TEST_P(WithOpenSsl, OurServerAgreesWithItAndResumes) {
  const auto server = leaf_server({.alpn = {"h2", "http/1.1"}, .client_roots = root_file});
  for (const bool resumes : {false, true}) {
    Command peer = s_client(version() + " -servername localhost -verify_hostname localhost" +
                                " -alpn http/1.1 -cert '" + leaf_file + "' " +
                                (resumes ? "-sess_in '" : "-sess_out '") + folder.path().string() +
                                "/session'",
                            "question\n");
    const Conn conn = must(accept_one(server));
    const tls::Info info = info_of(conn);
    EXPECT_EQ(info.version, GetParam());
    EXPECT_EQ(info.alpn, "http/1.1");
    EXPECT_EQ(info.server_name, "localhost");
    EXPECT_EQ(info.resumed, resumes);
    EXPECT_EQ(peer_subject(conn), "CN=leaf");
    EXPECT_EQ(text_of(runtime.await(conn.read_until("\n"))), "question\n");
    EXPECT_EQ(tls::update_keys(conn).has_value(), is_tls_1_3());
    must(runtime.await(conn.write("the answer\n")));
    must(runtime.await(conn.finish(1min)));

    const cli::test::Outcome outcome = peer.finish();
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_THAT(outcome.output, HasSubstr("the answer\n"));
  }
}

TEST_P(WithOpenSsl, OurServerHasAKeyAndACipherForEachKindOfClient) {
  const KeyPair rsa = test_root().issue({.common_name = "rsa", .key = KeyType::rsa});
  const auto server = leaf_server({.identities = {test_leaf().identity(), rsa.identity()}});
  const auto cipher_and_output = [&](const std::string& arguments) {
    Command peer = s_client(version() + ' ' + arguments);
    const std::string cipher = info_of(must(accept_one(server))).cipher;
    return std::pair(cipher, peer.finish().output);
  };
  EXPECT_THAT(cipher_and_output("").second, HasSubstr("signature type: ECDSA"));
  EXPECT_THAT(cipher_and_output("-sigalgs rsa_pss_rsae_sha256").second,
              HasSubstr("signature type: RSA"));
  EXPECT_THAT(cipher_and_output("-cipher CHACHA20:AESGCM -ciphersuites "
                                "TLS_CHACHA20_POLY1305_SHA256:TLS_AES_128_GCM_SHA256")
                  .first,
              HasSubstr("CHACHA20"));
}

TEST_P(WithOpenSsl, OurServerExchangesRecordsOfEveryKind) {
  const std::string question = noise(70'000);
  std::string answer = noise(70'000, 2);
  std::erase(answer, '\r');  // `Command` would drop some.
  for (const bool fast_records : {true, false}) {
    for (const char* kind : {"-ciphersuites TLS_AES_256_GCM_SHA384 -cipher AES256",
                             "-ciphersuites TLS_CHACHA20_POLY1305_SHA256 -cipher CHACHA20",
                             "-record_padding 4096", "-maxfraglen 512"}) {
      Command peer = s_client(version() + " -quiet " + kind, question);
      auto output = std::async(std::launch::async, [&peer] { return peer.finish().output; });
      const Conn conn = must(accept_one(leaf_server({.fast_records = fast_records})));
      EXPECT_TRUE(runtime.await(read_exactly(conn, question.size())) == question) << kind;
      (void)tls::update_keys(conn);
      must(runtime.await(conn.write(answer)));
      conn.close();
      EXPECT_TRUE(output.get() == answer) << kind;
    }
  }
}

TEST_P(WithOpenSsl, OurServerRefusesOldVersionsAndCiphers) {
  const auto refusal = [this](const std::string& arguments) {
    const Command peer = s_client(arguments);
    return cause_of(accept_one(leaf_server()));
  };
  EXPECT_EQ(refusal("-tls1_1 -cipher DEFAULT@SECLEVEL=0"), tls::Errc::no_common_version);
  EXPECT_EQ(
      refusal(version() + " -cipher ECDHE-ECDSA-AES128-SHA -ciphersuites TLS_AES_128_CCM_8_SHA256"),
      tls::Errc::no_common_cipher);
}

TEST_P(WithOpenSsl, OurClientAgreesWithItAndResumes) {
  Command peer =
      openssl("s_server -accept 127.0.0.1:0 -naccept 2 -rev -alpn h2 -Verify 1 " + version() +
              " -verify_return_error -cert '" + leaf_file + "' -CAfile '" + root_file + "'");
  const std::string address = address_of(peer);
  const auto from = trusting_client({.alpn = {"h2"}, .identity = {.certificate = leaf_file}});
  for (const bool resumes : {false, true}) {
    const Conn conn = must(runtime.await(tls::dial(address, from)));
    EXPECT_EQ(info_of(conn).version, GetParam());
    EXPECT_EQ(info_of(conn).alpn, "h2");
    EXPECT_EQ(info_of(conn).resumed, resumes);
    EXPECT_EQ(tls::update_keys(conn).has_value(), is_tls_1_3());
    must(runtime.await(conn.write("stressed\n")));
    EXPECT_EQ(text_of(runtime.await(conn.read_until("\n"))), "desserts\n");
  }
}

TEST_P(WithOpenSsl, OurClientRefusesAnOldVersion) {
  Command peer = openssl(
      "s_server -accept 127.0.0.1:0 -naccept 1 -rev -tls1_1 "
      "-cipher DEFAULT@SECLEVEL=0 -cert '" +
      leaf_file + "'");
  // To a client of TLS 1.2, it says only that it has none of our ciphers.
  EXPECT_EQ(cause_of(runtime.await(tls::dial(address_of(peer), client()))),
            is_tls_1_3() ? tls::Errc::no_common_version : tls::Errc::peer_alert);
}

TEST_P(WithOpenSsl, AFingerprintIsTheOneThatItPrints) {
  std::string printed =
      openssl("x509 -noout -fingerprint -sha256", test_leaf().certificate).read_output_line();
  std::erase(printed, ':');
  for (char& letter : printed) letter = static_cast<char>(std::tolower(letter));
  EXPECT_EQ(info_of(talk(client(), leaf_server()).near).peer_certificate.value().fingerprint,
            printed.substr(printed.find('=') + 1));
}

}  // namespace
}  // namespace netpark::test
