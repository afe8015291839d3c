#include <iostream>
#include <memory>
#include <stdexcept>

#include "commands.hpp"
#include "gateway/gateway_settings.hpp"
#include "gateway/run_gateway.hpp"
#include "setting_flags.hpp"

namespace netpark::cli {
namespace {

class GatewayCommand {
 public:
  explicit GatewayCommand(CLI::App& command) : flags_(command, gateway_settings(options_)) {
    command.add_flag("--check", only_check_, "Check the settings, print them, and exit");
  }

  void run() {
    const Layer stored = flags_.store(OtherKeys::refuse);
    load_certificate();
    check_settings_together();
    if (only_check_) {
      write_settings(std::cout, flags_.settings(), stored);
    } else {
      run_gateway(options_.settings, options_.runtime);
    }
  }

 private:
  /// It is a mistake of usage, whose exit status tells a supervisor not to start it again.
  void check_settings_together() const {
    try {
      gateway::validate(options_.settings);
    } catch (const std::invalid_argument& mistake) {
      throw CLI::ValidationError(mistake.what());
    }
  }

  void load_certificate() {
    if (options_.tls_certificate.empty()) {
      if (!options_.tls_key.empty()) throw CLI::ValidationError("--tls-key needs --tls-cert");
      return;
    }
    const auto context = tls::ServerContext::create(
        {.identities = {{options_.tls_certificate, options_.tls_key}}, .alpn = {"http/1.1"}});
    if (!context) throw std::runtime_error(context.error().message());
    options_.settings.tls = *context;
  }

  GatewayOptions options_;
  SettingFlags flags_;
  bool only_check_ = false;
};

}  // namespace

void add_gateway_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand(
      "gateway", "Hold WebSockets and event streams, and send them what back ends publish");
  command.callback([state = std::make_shared<GatewayCommand>(command)] { state->run(); });
}

}  // namespace netpark::cli
