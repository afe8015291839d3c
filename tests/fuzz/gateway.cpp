// Whatever the gateway accepts from a client is within its rules, and all that it answers is JSON
// that says the same.

#include <algorithm>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include <nlohmann/json.hpp>

#include "fuzz/target.hpp"
#include "gateway/base64.hpp"
#include "gateway/protocol.hpp"
#include "gateway/protocol_input.hpp"
#include "gateway/topic_name.hpp"

namespace netpark::fuzz {
namespace {

using namespace gateway;
using Json = nlohmann::json;

void check_topics(const std::vector<std::string>& topics, const std::string& ref) {
  require(std::set(topics.begin(), topics.end()).size() == topics.size());
  for (const std::string& topic : topics) require(check_topic(topic).has_value());
  require(Json::parse(json::subscribed(topics, {}, ref)).at("subscribed") == Json(topics));
}

/// As it is delivered, less its id, it is an item of a batch again.
void check_message(const Publication& message) {
  const Draft draft(message);
  std::string text;
  for (const Bytes piece : draft.with_id("")) text += piece.view();
  require(text.size() <= (2 * message.payload.size()) + 5000);
  Json delivered = Json::parse(text);
  delivered.erase("id");
  const Publication again = parse_batch('[' + delivered.dump() + ']').value().at(0);
  require(again.topic == message.topic && again.payload.view() == message.payload.view());
}

void check_command(const Command& command) {
  if (!command.action) {
    require(Json::accept(json::refused(command.action.error(), command.ref)));
  } else if (const auto* subscribe = std::get_if<Command::Subscribe>(&*command.action)) {
    check_topics(subscribe->topics, command.ref);
  } else if (const auto* unsubscribe = std::get_if<Command::Unsubscribe>(&*command.action)) {
    check_topics(unsubscribe->topics, command.ref);
  } else if (const auto* message = std::get_if<Publication>(&*command.action)) {
    check_message(*message);
  }
}

}  // namespace

void check(std::string_view input) {
  check_command(parse_command(input));
  const auto batch = parse_batch(input);
  if (batch) std::ranges::for_each(*batch, check_message);
  require(batch || Json::accept(json::error(batch.error().reason)));
  if (const auto topics = parse_topic_list(input)) check_topics(*topics, {});
  if (const auto id = parse_cursor(input)) require(Cursor::parse(id->to_string()) == *id);
  if (const auto bytes = from_base64url(input)) require(to_base64url(*bytes) == input);
  require(from_base64url(to_base64url(input)).value().view() == input);
  check_message({"a", Buffer::copy_of(input)});
}

}  // namespace netpark::fuzz
