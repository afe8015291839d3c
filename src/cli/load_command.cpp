#include <algorithm>
#include <chrono>
#include <cstddef>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <netpark/netpark.hpp>

#include "commands.hpp"
#include "load/client.hpp"
#include "load/driver.hpp"
#include "load/plan.hpp"
#include "load/report.hpp"
#include "options.hpp"
#include "quantities.hpp"
#include "signals.hpp"

namespace netpark::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_connections = 1'000'000;
constexpr std::size_t max_size = std::size_t{1} << 30U;
constexpr std::size_t max_in_flight = 65'536;
constexpr std::size_t max_rate = 1'000'000'000;

struct LoadOptions {
  Plan plan;
  RuntimeOptions runtime;
  bool json = false;
};

void add_mode(CLI::App& command, Mode& mode) {
  const auto store = [&mode](const std::string& name) {
    const auto* found = std::ranges::find(mode_names, name);
    if (found == mode_names.end()) {
      throw CLI::ValidationError("--mode: expected echo, idle or churn, not '" + name + "'");
    }
    mode = static_cast<Mode>(found - mode_names.begin());
  };
  command
      .add_option_function<std::string>(
          "--mode", store, "echo: keep busy; idle: hold open; churn: connect for each message")
      ->type_name("MODE")
      ->default_str("echo");
}

void add_sources(CLI::App& command, std::vector<Address>& sources) {
  const auto store = [&sources](const std::vector<std::string>& hosts) {
    for (const std::string& host : hosts) {
      const auto address = Address::parse(host.contains(':') ? "[" + host + "]:0" : host + ":0");
      if (!address) throw CLI::ValidationError("--source: '" + host + "' is not an IP address");
      sources.push_back(*address);
    }
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--source", store, "Local addresses to connect from; each has its own range of ports")
      ->type_name("IP,IP")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void refuse_options_without_effect(const Plan& plan) {
  if (plan.mode != Mode::echo && plan.in_flight != 1) {
    throw CLI::ValidationError("--in-flight applies only to --mode echo");
  }
  if (plan.mode == Mode::idle && plan.rate != 0) {
    throw CLI::ValidationError("--rate does not apply to --mode idle");
  }
}

std::string explain(const Error& error, const Plan& plan) {
  const std::string target = plan.target.to_string();
  if (error == Errc::eof) return target + " closed the connection";
  if (error == Errc::timeout) return target + ": no reply within " + format_duration(plan.timeout);
  if (error == wrong_reply) {
    return "wrong reply from " + target + ": byte " +
           format_count(error.transferred() % plan.size) + " of message " +
           format_count(error.transferred() / plan.size) + " on a connection is not what was sent";
  }
  return error.message();
}

void run_load(const LoadOptions& options) {
  const Plan& plan = options.plan;
  refuse_options_without_effect(plan);
  (void)raise_open_file_limit();  // If the limit is too low, a dial will say so.

  Measurement measurement;
  const auto ended = run(until_signalled(drive(plan, measurement)), options.runtime);
  if (!ended && ended.error() != Errc::cancelled) {
    throw std::runtime_error(explain(ended.error(), plan));
  }
  measurement.interrupted = !ended;
  (options.json ? print_json : print_text)(std::cout, plan, measurement);
  if (!std::cout.flush()) throw std::runtime_error("cannot write the report");
}

}  // namespace

void add_load_command(CLI::App& app) {
  const auto options = std::make_shared<LoadOptions>();
  Plan& plan = options->plan;
  CLI::App& command = *app.add_subcommand("load", "Measure an echo server, checking every reply");
  add_address(command, "target", plan.target, "The server")->required();
  add_mode(command, plan.mode);
  add_count(command, "--connections", plan.connections, max_connections, "Open at a time");
  add_size(command, "--size", plan.size, max_size, "Of a message, such as 64, 2k or 1m");
  add_count(command, "--in-flight", plan.in_flight, max_in_flight,
            "Most unanswered messages on a connection");
  add_count(command, "--rate", plan.rate, max_rate,
            "Messages a second, in all (default: as fast as replies come)");
  add_duration(command, "--duration", plan.duration, 1ms, "Of the measurement");
  add_duration(command, "--warmup", plan.warmup, 0ms, "Of the same load before, not measured");
  add_duration(command, "--timeout", plan.timeout, 1ms, "Fail if the server is silent this long");
  add_sources(command, plan.sources);
  add_runtime_options(command, options->runtime);
  command.add_flag("--json", options->json, "Report as JSON");
  command.add_flag("--checkpoints", plan.checkpoints,
                   "Stop until SIGCONT before and after the measurement");
  command.callback([options] { run_load(*options); });
}

}  // namespace netpark::cli
