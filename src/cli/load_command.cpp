#include <chrono>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "commands.hpp"
#include "load/input_files.hpp"
#include "load/plan.hpp"
#include "load/plan_rules.hpp"
#include "load/run_load.hpp"
#include "options.hpp"

namespace netpark::cli {
namespace {

using namespace std::chrono_literals;

struct LoadOptions {
  Plan plan;
  RuntimeOptions runtime;
};

void add_traffic_options(CLI::App& command, Plan& plan) {
  add_bound(command, "--mode", bind_choice(plan.mode, mode_names, "MODE"),
            "echo: keep busy; idle: hold open; churn: connect for each message; fan-out: publish "
            "to all; pub-sub: load a gateway");
  add_count(command, "--connections", plan.connections, max_connections, "Open at a time");
  add_bound(command, "--size", bind_size(plan.size, max_size),
            "Of a message, such as 64, 2k or 1m");
  add_count(
      command, "--in-flight", plan.in_flight, max_in_flight,
      "Most unanswered messages on a connection; for fan-out and pub-sub, the size of a burst");
  add_count(command, "--rate", plan.rate, max_rate,
            "Messages a second, in all (default: as fast as replies come)");
  add_duration(command, "--duration", plan.duration, 1ms, "Of the measurement");
  add_duration(command, "--warmup", plan.warmup, 0ms, "Of the same load before, not measured");
  add_duration(command, "--timeout", plan.timeout, 1ms, "Fail if the server is silent this long");
}

void add_protocol_options(CLI::App& command, Plan& plan) {
  const auto store_reply = [&plan](const std::string& path) { plan.reply = read_reply(path); };
  CLI::Option* framing = add_framing(command, plan.format);
  add_bound(command, "--fetch", {"FILE", store_reply},
            "Send one byte at a time, and expect this file for each")
      ->excludes(framing);
  command.add_option("--expect", plan.reply, "The body of every HTTP response")->type_name("TEXT");
  command.add_flag("--text", plan.text, "Send WebSocket messages as text, not binary");
  add_bound(command, "--ca", bind_text(plan.roots_file, "FILE"),
            "Certificates to trust, in place of the system's");
}

void add_sources(CLI::App& command, std::vector<Address>& sources) {
  const auto store = [&sources](const std::vector<std::string>& hosts) {
    for (const std::string& host : hosts) {
      const auto address = Address::parse(host.contains(':') ? "[" + host + "]:0" : host + ":0");
      if (!address || host.empty())
        throw CLI::ValidationError("--source: '" + host + "' is not an IP address");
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

void add_pub_sub_options(CLI::App& command, PubSub& pub_sub) {
  const auto store_tokens = [&pub_sub](const std::string& path) {
    pub_sub.tokens = read_tokens(path);
  };
  const std::initializer_list<CLI::Option*> options{
      add_count(command, "--topics", pub_sub.topics, max_connections,
                "Each subscriber has one: the target's path, and then a number"),
      add_count(command, "--publishers", pub_sub.publishers, max_publishers,
                "Connections that post; at most one for each topic"),
      add_bound(command, "--dialect", bind_choice(pub_sub.dialect, dialect_names, "NAME"),
                "netpark, nchan, or plain for bare payloads"),
      add_bound(command, "--tokens", {"FILE", store_tokens},
                "One on each line, for the subscribers in turn; the first also publishes"),
      command.add_flag("--reconnect", pub_sub.reconnect,
                       "Drop all subscribers a quarter of the way in, and resume them at once"),
      command
          .add_flag("--live-checkpoints", pub_sub.live_checkpoints,
                    "As --checkpoints, but print a line and go on reading")
          ->excludes("--checkpoints")};
  for (CLI::Option* option : options) option->group("Options of --mode pub-sub");
}

GivenOptions options_given_to(const CLI::App& command) {
  GivenOptions given;
  for (const CLI::Option* option : command.parse_order()) given.insert(option->get_name());
  return given;
}

}  // namespace

void add_load_command(CLI::App& app) {
  const auto options = std::make_shared<LoadOptions>();
  Plan& plan = options->plan;
  CLI::App& command = *app.add_subcommand("load", "Measure a server, checking every reply");
  const auto store_target = [&plan](const std::string& text) { plan.target = Target::parse(text); };
  add_bound(command, "target", {"TEXT", store_target},
            "HOST:PORT, or a URL: tls://, udp://, http://, https://, ws://, wss://")
      ->required();
  add_traffic_options(command, plan);
  add_protocol_options(command, plan);
  add_sources(command, plan.sources);
  add_runtime_options(command, options->runtime);
  command.add_flag("--json", plan.reports_json, "Report as JSON");
  command.add_flag("--checkpoints", plan.checkpoints,
                   "Stop until SIGCONT before and after the measurement");
  add_pub_sub_options(command, plan.pub_sub);
  command.callback([options, &command] {
    try {
      complete_plan(options->plan, options_given_to(command));
    } catch (const std::invalid_argument& fault) {
      throw CLI::ValidationError(fault.what());
    }
    run_load(options->plan, options->runtime);
  });
}

}  // namespace netpark::cli
