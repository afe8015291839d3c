#include "gateway/nats_stream.hpp"

#include <algorithm>
#include <random>
#include <utility>

#include <netpark/runtime/sleep.hpp>

namespace netpark::gateway::nats {
namespace {

using Json = nlohmann::json;

// JetStream's codes.
constexpr int consumer_not_found = 10014;
constexpr int stream_name_in_use = 10058;
constexpr int stream_not_found = 10059;

constexpr std::string_view seal_name = "netpark-seal";
constexpr std::chrono::nanoseconds heartbeat_period = std::chrono::seconds(1);

std::optional<Json> read_answer(std::string_view text, int tolerated = 0) {
  Json answer = Json::parse(text, nullptr, false);
  if (!answer.is_object()) throw Failure("JetStream's answer is not JSON");
  const auto error = answer.find("error");
  if (error == answer.end()) return answer;
  if (error->value("err_code", -1) == tolerated) return std::nullopt;
  throw Failure("JetStream says: " + error->value("description", "error"));
}

StreamState state_in(const Json& info, const std::string& name) {
  const Json& config = info.at("config");
  const Json patterns = config.value("subjects", Json::array());
  std::optional<Subjects> subjects;
  if (patterns.size() == 1) subjects = Subjects::parse(name, patterns[0].get<std::string>());
  if (!subjects) throw Failure("the stream '" + name + "' exists, but no gateway has made it");
  // A replica that answers for want of a leader may be behind.
  if (info.contains("cluster") && !info.at("cluster").contains("leader")) {
    throw Failure("the stream has no leader");
  }

  const Json& state = info.at("state");
  const auto last = state.at("last_seq").get<std::uint64_t>();
  const bool is_empty = state.at("messages") == 0;
  return {.subjects = *std::move(subjects),
          .forgotten = is_empty ? last : state.at("first_seq").get<std::uint64_t>() - 1,
          .last = last,
          // With no limit, it is -1.
          .largest_payload = static_cast<std::size_t>(config.value("max_msg_size", -1LL)),
          .created = info.value("created", ""),
          .config = config};
}

std::uint64_t new_epoch() {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>()(source);
}

}  // namespace

Task<StreamState> Stream::open() {
  std::optional<StreamState> state = co_await find();
  if (!state) {
    // nats-server 2.9 can grant two requests that overlap, and store one stream but serve the
    // other.
    or_failure(co_await sleep(staggered_pause()));
    Json config = {{"name", plan_.name}, {"storage", "file"}, {"num_replicas", plan_.replicas}};
    co_await make(std::move(config));
    state = co_await find();
  }
  if (!state) throw Failure("the stream is gone");
  co_return *std::move(state);
}

Task<StreamState> Stream::confirm(const Subjects& subjects) {
  std::optional<StreamState> state = co_await find();
  if (!state || state->subjects.epoch() != subjects.epoch()) throw Failure("the stream is gone");
  co_return *std::move(state);
}

Task<> Stream::set_limits(const StreamState& state) {
  Json config = with_limits(state.config);
  if (config == state.config) co_return;
  config.erase("duplicate_window");  // It must be within the age, as its default is.
  const std::optional<Json> updated = co_await call("STREAM.UPDATE", {}, std::move(config));
  // If the stream was made anew meanwhile, this has given the new one the old one's epoch.
  if (updated && updated->value("created", "") != state.created) co_await make_anew(state);
}

Task<> Stream::make_anew(const StreamState& state) {
  const std::optional<StreamState> now = co_await find();
  if (now && now->subjects.epoch() != state.subjects.epoch()) co_return;
  co_await call("STREAM.DELETE", {}, nullptr, stream_not_found);
  co_await make(state.config);
}

Task<> Stream::seal(const Subjects& subjects) {
  Json body = {{"stream_name", plan_.name},
               {"config",
                {{"durable_name", seal_name},
                 {"filter_subject", subjects.unused()},
                 {"deliver_policy", "new"},
                 {"ack_policy", "explicit"},
                 {"mem_storage", true}}}};
  co_await call("CONSUMER.DURABLE.CREATE", seal_name, std::move(body));
}

Task<bool> Stream::is_sealed() {
  const auto info = co_await call("CONSUMER.INFO", seal_name, nullptr, consumer_not_found);
  co_return info.has_value();
}

Task<> Stream::consume_from(std::uint64_t first) {
  Json body = {{"stream_name", plan_.name},
               {"config",
                {{"deliver_subject", link_.delivery_subject()},
                 {"deliver_policy", "by_start_sequence"},
                 {"opt_start_seq", first},
                 {"ack_policy", "none"},
                 {"flow_control", true},
                 {"idle_heartbeat", heartbeat_period.count()},
                 {"mem_storage", true},
                 {"num_replicas", 1}}}};
  co_await call("CONSUMER.CREATE", {}, std::move(body));
}

Task<std::optional<Json>> Stream::call(std::string_view verb, std::string_view consumer, Json body,
                                       int tolerated) {
  Request request{.subject = "$JS.API." + std::string(verb) + '.' + plan_.name, .payload = {}};
  if (!consumer.empty()) request.subject.append(".").append(consumer);
  if (!body.is_null()) request.payload = Buffer::copy_of(body.dump());
  const std::vector<Buffer> replies = co_await link_.ask({&request, 1});
  co_return read_answer(replies.front().view(), tolerated);
}

Task<std::optional<StreamState>> Stream::find() {
  const std::optional<Json> info = co_await call("STREAM.INFO", {}, nullptr, stream_not_found);
  if (!info) co_return std::nullopt;
  co_return state_in(*info, plan_.name);
}

Task<> Stream::make(Json config) {
  const Subjects subjects(plan_.name, new_epoch());
  config["subjects"] = Json::array({subjects.all()});
  config.erase("duplicate_window");
  config = with_limits(std::move(config));
  const auto made = co_await call("STREAM.CREATE", {}, std::move(config), stream_name_in_use);
  if (made) co_await seal(subjects);
}

Json Stream::with_limits(Json config) const {
  config["retention"] = "limits";
  config["discard"] = "old";
  config["max_bytes"] = plan_.max_bytes;
  config["max_age"] = plan_.max_age.count();
  config["max_msgs_per_subject"] = -1;  // It would leave holes.
  return config;
}

std::uint64_t acknowledged_sequence(std::string_view reply) {
  const std::optional<Json> answer = read_answer(reply);
  const std::uint64_t sequence = answer ? answer->value("seq", std::uint64_t{0}) : 0;
  if (sequence == 0) throw Failure("JetStream's answer has no sequence number");
  return sequence;
}

}  // namespace netpark::gateway::nats
