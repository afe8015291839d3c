#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "gateway/gateway_settings.hpp"
#include "gateway/jwt.hpp"
#include "gateway/settings_file.hpp"
#include "gateway/text_file.hpp"
#include "gateway_process.hpp"
#include "support/scratch_folder.hpp"

namespace netpark::cli::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class GatewaySettings : public testing::Test {
 protected:
  Outcome check(std::string_view file, Words flags = {}, const Words& variables = {}) {
    flags.insert(flags.begin(), {"gateway", "--check", "--config", folder_.put("g.toml", file)});
    return run_netpark(flags, variables);
  }

  netpark::test::ScratchFolder folder_;
};

TEST_F(GatewaySettings, EachReachesItsField) {
  folder_.put("token.key", secret + " in a file\r\n");
  const std::string file = folder_.put("g.toml", "key = '" + secret + R"('
    listen = "[::1]:1"
    admin = "unix:/admin"
    algorithm = "HS256"
    key-file = ["token.key"]
    allow-origin = ["https://a.test", "https://b.test"]
    trusted-proxy = "10.0.0.0/8"
    tls-cert = "cert.pem"
    tls-key = "/key.pem"
    max-connections = 1_000
    max-topics = "2"
    max-message = "3k"
    max-rate = 4
    max-backlog = "5m"
    socket-buffer = 6000
    max-memory = "7g"
    history-size = "8M"
    history-age = "9m"
    max-message-time = "12s"
    heartbeat = 10
    drain = 0.5
    nats = "nats://broker.test"
    nats-stream = "stream"
    workers = 11
    poller = "poll")");
  GatewayOptions options;
  const std::vector<Setting> declared = gateway_settings(options);
  const Layer layer = read_settings_file(file, declared, OtherKeys::refuse);
  EXPECT_EQ(store_settings(declared, {&layer, 1}).size(), declared.size());

  const auto& [listen, admin, tls, access, limits, history, nats, heartbeat, drain] =
      options.settings;
  EXPECT_EQ(listen.to_string() + ' ' + admin.value_or(Address()).to_string(),
            "[::1]:1 unix:/admin");
  EXPECT_THAT(access.keys, ElementsAre(secret, secret + " in a file"));
  EXPECT_THAT(access.allowed_origins, ElementsAre("https://a.test", "https://b.test"));
  EXPECT_THAT(access.trusted_proxies, ElementsAre("10.0.0.0/8"));
  EXPECT_EQ(options.tls_certificate, folder_.path() / "cert.pem");
  EXPECT_EQ(options.tls_key, "/key.pem");
  EXPECT_THAT(limits,
              testing::FieldsAre(1000U, 2U, 3U << 10, 12s, 4U, 5U << 20, 6000U, 7ULL << 30));
  EXPECT_THAT(history, testing::FieldsAre(8U << 20, 9min));
  EXPECT_THAT(nats, testing::FieldsAre("nats://broker.test", "stream"));
  EXPECT_EQ(heartbeat, 10s);
  EXPECT_EQ(drain, 500ms);
  EXPECT_EQ(options.runtime.workers, 11U);
  EXPECT_EQ(options.runtime.poller, "poll");
}

TEST_F(GatewaySettings, NeedNoneAndPrintAFileThatGivesTheSame) {
  EXPECT_THAT(
      run_netpark({"gateway", "--check"}).output,
      AllOf(HasSubstr("listen = \"127.0.0.1:8080\"\n"), HasSubstr("heartbeat = \"25s\"\n")));
  const Outcome first = check("", {"--allow-origin=https://a.test", "--allow-origin=https://b.test",
                                   "--drain=0", "--nats-stream=007"});
  EXPECT_EQ(first.status, 0) << first.errors;
  EXPECT_EQ(check(first.output).output, first.output);
  EXPECT_THAT(first.output, HasSubstr("\"007\""));
}

TEST_F(GatewaySettings, ComeFromAFlagOrElseTheEnvironmentOrElseTheFile) {
  const Outcome outcome = check(
      "max-topics = 1\nmax-rate = 1\nworkers = 1\ntrusted-proxy = ['10.0.0.1']", {"--max-topics=3"},
      {"NETPARK_MAX_TOPICS=2", "NETPARK_MAX_RATE=2",
       "NETPARK_WORKERS=", "NETPARK_TRUSTED_PROXY=10.0.0.2, ::1"});
  EXPECT_THAT(outcome.output, AllOf(HasSubstr("max-topics = 3\n"), HasSubstr("max-rate = 2\n"),
                                    HasSubstr("workers = 1\n"),
                                    HasSubstr("trusted-proxy = [\"10.0.0.2\", \"::1\"]\n")));
  const std::string file = folder_.put("named.toml", "max-rate = 9");
  EXPECT_THAT(run_netpark({"gateway", "--check"}, {"NETPARK_CONFIG=" + file}).output,
              HasSubstr("max-rate = 9\n"));
}

TEST_F(GatewaySettings, AKeyFromAboveReplacesTheKeyFilesAndIsNeverShown) {
  const Outcome outcome =
      check("key-file = 'missing'", {"--nats=nats://ann:" + std::string(8, 'p') + "@broker.test"},
            {"NETPARK_KEY=" + secret});
  EXPECT_THAT(outcome.output, AllOf(HasSubstr("# key is hidden\n# key-file is not set\n"),
                                    Not(HasSubstr(secret)), Not(HasSubstr("pppp"))));
  EXPECT_THAT(check("", {"--key=hunter2"}).errors,
              AllOf(HasSubstr("--key: HS256 needs a secret"), Not(HasSubstr("hunter2"))));
}

TEST_F(GatewaySettings, AMistakeInTheFileNamesItsLine) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"max-topix = 1", "2: unknown key 'max-topix'"},
      {"max_topics = 1", "2: unknown key 'max_topics': write 'max-topics'"},
      {"[limits]\nmax-topics = 1", "2: unknown key 'limits': the settings stand at the top"},
      {"max-topics = -1", "2: max-topics: expected a whole number"},
      {"max-topics = [1]", "2: max-topics: expected"},
      {"admin = true", "2: admin: expected HOST:PORT"},
      {"listen = 8080", "2: listen: "},
      {"max-message = '1MB'", "2: max-message: expected from 1 to 128m"},
      {"heartbeat = 25s", "2: "},
      {"algorithm = 'none'", "2: algorithm: the algorithm cannot be 'none'"},
      {"key = 'short'", "2: key: HS256 needs a secret of at least 32 bytes"},
      {"key-file = 'missing'", "2: key-file: cannot read"},
      {"key-file = '.'", "2: key-file: cannot read"},
      {"allow-origin = [\n'https://a.test',\n'b.test']", "4: allow-origin: 'b.test' is not"},
      {"nats-stream = 'a.b'", "2: nats-stream: a stream's name is"},
      {"trusted-proxy = 'nginx'", "2: trusted-proxy: 'nginx' is not"},
  };
  for (const auto& [text, error] : mistakes) {
    const Outcome outcome = check("# A comment.\n" + text);
    EXPECT_TRUE(failed_naming(outcome, "g.toml:" + error));
    EXPECT_EQ(outcome.status, 2);
  }
}

TEST_F(GatewaySettings, ThatOnlyTheGatewayRefusesAreAMistakeToo) {
  EXPECT_EQ(check("listen = ':0'").status, 2);
  EXPECT_EQ(check("nats = 'wss://127.0.0.1'").status, 2);
}

TEST_F(GatewaySettings, AMistakeElsewhereNamesItsPlace) {
  EXPECT_TRUE(failed_naming(check("", {}, {"NETPARK_DRAIN=soon"}), "NETPARK_DRAIN: expected"));
  EXPECT_TRUE(failed_naming(check("", {"--max-rate=0"}), "--max-rate: expected"));
  EXPECT_TRUE(failed_naming(check("", {"--drain=1", "--drain=2"}), "--drain"));
  EXPECT_TRUE(failed_naming(check("", {"--tls-key=key.pem"}), "--tls-cert"));
  EXPECT_TRUE(failed_naming(check("", {"--tls-cert=missing.pem"}), "missing.pem"));
  EXPECT_TRUE(failed_naming(run_netpark({"gateway", "--config=missing.toml"}), "missing.toml"));
}

TEST_F(GatewaySettings, TheExampleServesTheGatewayAndItsTokens) {
  folder_.put("token.key", secret + '\n');
  const std::string file =
      folder_.put("gateway.toml", read_text_file(NETPARK_DEPLOY "/gateway.toml"));
  const GatewayProcess gateway({"--config", file, "--admin=127.0.0.1:0"});
  const std::string line = run_netpark({"token", "--config", file, "--subscribe=a"}).output;
  const std::string url = "ws://" + gateway.address + "/topics/a";
  EXPECT_TRUE(Visitor().subscribe(url, line.substr(0, line.size() - 1)));
  EXPECT_FALSE(Visitor().subscribe(url));
}

TEST(TokenCommand, PutsItsOptionsInTheClaims) {
  const auto now = [] {
    return std::chrono::ceil<std::chrono::seconds>(std::chrono::system_clock::now());
  };
  const auto before = now();
  const std::string token = token_with(
      {"--user=ann", "--subscribe=a,b/*", "--subscribe=c", "--publish=d", "--admin", "--ttl=15m"});
  EXPECT_THAT(gateway::TokenVerifier({secret}, "HS256").verify(token, before).value(),
              testing::FieldsAre("ann", ElementsAre("a", "b/*", "c"), ElementsAre("d"), true,
                                 AllOf(testing::Ge(before + 15min), testing::Le(now() + 15min))));
}

TEST(TokenCommand, NamesWhatIsWrong) {
  EXPECT_TRUE(failed_naming(run_netpark({"token"}), "--key"));
  EXPECT_TRUE(failed_naming(run_netpark({"token", "--key=short"}), "32 bytes"));
  EXPECT_TRUE(failed_naming(run_netpark({"token", "--key", secret, "--ttl=0"}), "--ttl"));
  EXPECT_TRUE(
      failed_naming(run_netpark({"token", "--key", secret, "--algorithm=ES256"}), "private"));
  EXPECT_TRUE(failed_naming(run_netpark({"token", "--key", secret, "--publish", "a.txt", "b.txt"}),
                            "b.txt"));
}

}  // namespace
}  // namespace netpark::cli::test
