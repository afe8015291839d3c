#include "gateway/run_gateway.hpp"

#include <csignal>
#include <iostream>
#include <optional>
#include <sstream>
#include <string>

#include <netpark/gateway/serve.hpp>
#include <netpark/netpark.hpp>

#include "gateway/log_lines.hpp"
#include "signals.hpp"

namespace netpark::cli {
namespace {

/// What curl needs to reach the topic `news`.
std::string curl_target(const Address& address, bool has_tls) {
  const std::string scheme = has_tls ? "https://" : "http://";
  if (address.family() != Address::Family::unix_socket) {
    return scheme + address.to_string() + "/topics/news";
  }
  const std::string path = address.host();
  const std::string socket = path.starts_with('@') ? "--abstract-unix-socket '" + path.substr(1)
                                                   : "--unix-socket '" + path;
  return socket + "' " + scheme + "localhost/topics/news";
}

void announce(const gateway::Settings& settings, const gateway::Addresses& addresses) {
  std::ostringstream text;
  text << "listening on " << addresses.listen << " (" << poller_name() << ")\n";
  if (addresses.admin) text << "admin on " << *addresses.admin << '\n';
  if (settings.access.keys.empty()) {
    const std::string target = curl_target(addresses.listen, settings.tls.has_value());
    text << "With no key, it serves only this machine. Subscribe, and publish from another shell:\n"
         << "  curl -N " << target << '\n'
         << "  curl -d hello " << target << '\n';
  }
  std::cout << text.str() << std::flush;
}

Task<> reload_on_hangup(const Signals& hangups, const std::optional<tls::ServerContext>& context) {
  while (co_await hangups.receive()) {
    if (!context) {
      log(LogLevel::info, "SIGHUP reloads only the TLS certificate, and there is none");
      continue;
    }
    const Result<void> reloaded = co_await blocking([&context] { return context->reload(); });
    if (reloaded) {
      log(LogLevel::info, "reloaded the TLS certificate");
    } else {
      log(LogLevel::error, "keeping the former TLS certificate: " + reloaded.error().message());
    }
  }
}

Task<Result<void>> serve_and_reload(const gateway::Settings& settings) {
  const Signals hangups({SIGHUP});
  co_return co_await with_group([&](Group& group) -> Task<> {
    group.go(reload_on_hangup(hangups, settings.tls));
    co_await gateway::serve(
        settings, [&settings](const gateway::Addresses& bound) { announce(settings, bound); });
  });
}

}  // namespace

void run_gateway(const gateway::Settings& settings, const RuntimeOptions& runtime) {
  std::signal(SIGPIPE, SIG_IGN);  // The clients must not go down with whatever reads the log.
  log_with_times();
  // Only a signal ends it without an exception.
  (void)run_until_signalled(serve_and_reload(settings), runtime);
}

}  // namespace netpark::cli
