#include "plan_rules.hpp"

#include <algorithm>
#include <cstddef>
#include <stdexcept>

#include "components.hpp"
#include "ledger.hpp"
#include "quantities.hpp"

namespace netpark::cli {
namespace {

constexpr std::size_t max_datagram = 65'507;

void refuse_if(bool is_wrong, const std::string& why) {
  if (is_wrong) throw std::invalid_argument(why);
}

void refuse_options_without_effect(const Plan& plan, const GivenOptions& given) {
  const auto only_for = [&](const std::string& option, bool applies, const std::string& where) {
    refuse_if(given.contains(option) && !applies, option + " applies only to " + where);
  };
  const Protocol protocol = plan.target.protocol;
  const bool is_fan_out = plan.mode == Mode::fan_out;
  const bool is_pub_sub = plan.mode == Mode::pub_sub;
  refuse_if(plan.in_flight != 1 && (plan.mode == Mode::idle || plan.mode == Mode::churn),
            "--in-flight applies only to --mode echo, fan-out and pub-sub");
  refuse_if(is_fan_out && protocol != Protocol::websocket, "--mode fan-out needs ws:// or wss://");
  only_for("--rate", plan.mode != Mode::idle && !is_fan_out, "--mode echo, churn and pub-sub");
  only_for("--framing", protocol == Protocol::stream, "HOST:PORT and tls://");
  only_for("--fetch", protocol == Protocol::stream, "HOST:PORT and tls://");
  only_for("--expect", protocol == Protocol::http, "http:// and https://");
  only_for("--text", protocol == Protocol::websocket, "ws:// and wss://");
  only_for("--ca", plan.target.uses_tls, "tls://, https:// and wss://");
  only_for("--size", is_pub_sub || (protocol != Protocol::http && !plan.reply),
           "messages that come back");
  for (const char* option : {"--expect", "--text"}) {
    only_for(option, !is_pub_sub, "other modes than pub-sub");
  }
  for (const char* option :
       {"--topics", "--publishers", "--dialect", "--tokens", "--reconnect", "--live-checkpoints"}) {
    only_for(option, is_pub_sub, "--mode pub-sub");
  }
}

void refuse_sources_of_another_family(const Plan& plan) {
  const Address& target = plan.target.address;
  if (target.is_unspecified()) return;  // It stands for this machine, in either family.
  for (const Address& source : plan.sources) {
    refuse_if(source.family() != target.family(),
              "--source: " + source.host() + " cannot reach " + target.to_string());
  }
}

void complete_pub_sub(Plan& plan) {
  PubSub& pub_sub = plan.pub_sub;
  Target& target = plan.target;
  const bool is_netpark = pub_sub.dialect == Dialect::netpark;
  refuse_if(target.protocol != Protocol::websocket && target.protocol != Protocol::http,
            "--mode pub-sub needs ws://, wss://, http:// or https://");
  refuse_if(target.protocol == Protocol::http && !is_netpark,
            "server-sent events need --dialect netpark");
  if (target.path == "/") target.path = std::string(topics_path) + "load-";
  refuse_if(!is_plain_in_a_url(target.path),
            "the path of topics may have only letters, digits and -._~:/");
  refuse_if(is_netpark && !target.path.starts_with(topics_path),
            "the path of netpark's topics starts with " + std::string(topics_path));
  refuse_if(pub_sub.topics > plan.connections, "--topics is more than --connections");
  refuse_if(plan.size < Ledger::smallest_payload || plan.size > default_frame_limit,
            "--size: --mode pub-sub takes from 32 to 16m");
  refuse_if(plan.rate != 0 && plan.in_flight != 1, "--mode pub-sub takes --rate or --in-flight");
  refuse_if(pub_sub.reconnect && pub_sub.dialect == Dialect::plain,
            "--reconnect needs a dialect that can resume");
  pub_sub.publishers = std::min(pub_sub.publishers, pub_sub.topics);
}

std::size_t size_limit(const Plan& plan) {
  if (plan.target.protocol == Protocol::datagram) return max_datagram;
  const bool is_framed =
      plan.target.protocol == Protocol::websocket || plan.format.framing() != nullptr;
  return is_framed ? default_frame_limit : max_size;
}

/// Other options may imply the size of a message, or bound it.
std::size_t message_size(const Plan& plan, const GivenOptions& given) {
  if (plan.reply) return plan.reply->size();
  if (plan.target.protocol == Protocol::http) return 0;
  if (const auto fixed = plan.format.fixed_size()) {
    refuse_if(given.contains("--size") && plan.size != *fixed,
              "--size differs from the N of --framing fixed:N");
    return *fixed;
  }
  refuse_if(plan.size > size_limit(plan),
            "--size: this protocol takes at most " + format_count(size_limit(plan)));
  return plan.size;
}

void prepare_tls([[maybe_unused]] Plan& plan) {
  if constexpr (has_tls) {
    // No resumption, so that every connection costs the server the same.
    const auto context = tls::ClientContext::create(
        {.roots = plan.roots_file, .session_cache_size = 0, .handshake_timeout = plan.timeout});
    if (!context) throw std::invalid_argument("--ca: " + context.error().message());
    plan.tls = *context;
  }
}

}  // namespace

void complete_plan(Plan& plan, const GivenOptions& given) {
  refuse_options_without_effect(plan, given);
  refuse_sources_of_another_family(plan);
  if (plan.mode == Mode::pub_sub) {
    complete_pub_sub(plan);
  } else {
    plan.size = message_size(plan, given);
  }
  if (plan.target.uses_tls) prepare_tls(plan);
}

}  // namespace netpark::cli
