// Against Go's crypto/tls, in peer.go.

#include "tls/interop.hpp"

namespace netpark::test {
namespace {

class WithGo : public Interop {
 protected:
  Command peer(const std::string& role, const std::string& address) {
    return Command(
        {NETPARK_GO_PEER, role, address, root_file, leaf_file, is_tls_1_3() ? "1.3" : "1.2"});
  }

  /// The peer echoes up to our close alert, and then sends its own.
  void expect_echo(const Conn& conn, Command& other, bool resumed) {
    const tls::Info info = info_of(conn);
    EXPECT_EQ(info.version, GetParam());
    EXPECT_EQ(info.alpn, "echo");
    EXPECT_EQ(info.server_name, "localhost");
    EXPECT_EQ(info.resumed, resumed);
    EXPECT_EQ(peer_subject(conn), "CN=leaf");

    auto reading = runtime.go(read_to_end(conn));
    must(runtime.await(conn.write(flood)));
    EXPECT_EQ(tls::update_keys(conn).has_value(), is_tls_1_3());
    must(runtime.await(conn.write(flood)));
    must(conn.close_write());
    EXPECT_TRUE(wait(reading) == flood + flood);
    EXPECT_EQ(other.read_output_line(),
              info.cipher + " echo leaf resumed=" + (resumed ? "true" : "false"));
  }

  const std::string flood = noise(flood_size);
};

INSTANTIATE_TEST_SUITE_P(, WithGo, both_versions(), version_name);

TEST_P(WithGo, OurServerAgreesWithItAndResumes) {
  const auto server = leaf_server({.alpn = {"echo"}, .client_roots = root_file});
  Command other = peer("client", listener.address().to_string());
  for (const bool resumes : {false, true}) expect_echo(must(accept_one(server)), other, resumes);
  EXPECT_EQ(other.finish().errors, "");
}

TEST_P(WithGo, OurClientAgreesWithItAndResumes) {
  Command other = peer("server", "127.0.0.1:0");
  const std::string address = "localhost:" + other.read_output_line();
  const auto from = trusting_client({.alpn = {"echo"}, .identity = {.certificate = leaf_file}});
  for (const bool resumes : {false, true}) {
    expect_echo(must(runtime.await(tls::dial(address, from))), other, resumes);
  }
  EXPECT_EQ(other.finish().errors, "");
}

}  // namespace
}  // namespace netpark::test
