// The browser's half is site/checks.js.

#include <unistd.h>

#include <csignal>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "clients/test_server.hpp"
#include "support/scratch_folder.hpp"

namespace netpark::test {
namespace {

using Chromium = TestServer;

/// It keeps all its files in `home`, and can reach nothing but the loopback address.
std::vector<std::string> command_to_visit(const std::string& url, const std::string& home) {
  std::vector<std::string> words = {
      "/usr/bin/env",
      "XDG_CONFIG_HOME=" + home,
      "XDG_CACHE_HOME=" + home,
      NETPARK_CHROMIUM,
      "--headless",
      "--user-data-dir=" + home + "/profile",
      "--no-first-run",
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  };
  if (::geteuid() == 0) words.emplace_back("--no-sandbox");  // It will not start as root with one.
  words.push_back(url);
  return words;
}

TEST_F(Chromium, RunsAPageThatUsesFetchEventSourceAndWebSocket) {
  const ScratchFolder home;
  cli::test::Command browser(command_to_visit("http://" + address + '/', home.path().string()));
  // The server reports on the connections too, in no fixed order with the page.
  std::string report = next_report();
  while (report.starts_with("closed ") || report.ends_with(" left")) report = next_report();
  browser.send_signal(SIGTERM);
  const cli::test::Outcome outcome = browser.finish();

  EXPECT_EQ(report,
            "post: 200 gr\u00fc\u00dfe\n"
            "range: 206 bytes 2-4/11 234\n"
            "condition: 304\n"
            "events: 1 one, 2 two|lines, 2 resumed\n"
            "socket: v2 permessage-deflate, text true, bytes 0,128,255, 4001 as asked true")
      << outcome.errors;
}

}  // namespace
}  // namespace netpark::test
