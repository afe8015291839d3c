#include "gateway/protocol_input.hpp"

#include <simdjson.h>

#include <algorithm>
#include <span>
#include <unordered_set>
#include <utility>

#include "gateway/base64.hpp"
#include "gateway/topic_name.hpp"

namespace netpark::gateway {
namespace {

namespace dom = simdjson::dom;

constexpr std::size_t longest_ref = 256;

/// False unless `text` is JSON of that type. The parser limits the depth, and lays the values out
/// flat, so no text takes more than about a dozen times its size.
template <class Value>
bool parse_json(dom::parser& parser, std::string_view text, Value& value) {
  const simdjson::padded_string padded(text);
  return parser.parse(padded).get(value) == simdjson::SUCCESS;
}

/// No value unless it is there, and of that type.
template <class Value = dom::element>
std::optional<Value> member_of(dom::object object, std::string_view key) {
  Value value;
  return object[key].get(value) == simdjson::SUCCESS ? std::optional(value) : std::nullopt;
}

std::string in_quotes(std::string_view key) { return '"' + std::string(key.substr(0, 64)) + '"'; }

/// A misspelt `since` or `encoding` would otherwise lose messages, or garble one.
OrRefusal<void> check_keys(dom::object object, std::initializer_list<std::string_view> known) {
  for (const auto& member : object) {
    if (std::ranges::find(known, member.key) == known.end()) {
      return refuse(400, "unknown member " + in_quotes(member.key));
    }
  }
  return {};
}

OrRefusal<std::vector<std::string>> distinct_topics(std::span<const std::string_view> names) {
  std::vector<std::string> topics;
  topics.reserve(names.size());
  std::unordered_set<std::string_view, decltype(&hash_of_topic)> seen(names.size(), hash_of_topic);
  for (const std::string_view name : names) {
    if (auto checked = check_topic(name); !checked) return std::unexpected(checked.error());
    if (seen.insert(name).second) topics.emplace_back(name);
  }
  return topics;
}

OrRefusal<std::vector<std::string>> topics_in(dom::object command, std::string_view key) {
  if (const auto name = member_of<std::string_view>(command, key)) {
    return distinct_topics({&*name, 1});
  }
  const auto malformed = refuse(400, "topics must be a string, or an array of strings");
  const auto array = member_of<dom::array>(command, key);
  if (!array) return malformed;
  std::vector<std::string_view> names;
  for (const dom::element name : *array) {
    if (name.get(names.emplace_back()) != simdjson::SUCCESS) return malformed;
  }
  return distinct_topics(names);
}

OrRefusal<Publication> publication_in(dom::object object, std::string_view topic_key) {
  const auto topic = member_of<std::string_view>(object, topic_key);
  const auto data = member_of<std::string_view>(object, "data");
  if (!topic || !data) return refuse(400, in_quotes(topic_key) + R"( and "data" must be strings)");
  if (auto checked = check_topic(*topic); !checked) return std::unexpected(checked.error());
  if (!member_of(object, "encoding")) {
    return Publication{std::string(*topic), Buffer::copy_of(*data)};
  }
  if (member_of<std::string_view>(object, "encoding") != "base64") {
    return refuse(400, R"("encoding" can only be "base64")");
  }
  std::optional<Buffer> payload = from_base64(*data);
  if (!payload) return refuse(400, R"("data" is not base64)");
  return Publication{std::string(*topic), std::move(*payload)};
}

OrRefusal<Command::Action> subscription_in(dom::object command) {
  auto topics = topics_in(command, "subscribe");
  if (!topics) return std::unexpected(topics.error());
  // A page that has no cursor yet may well send null.
  if (const auto given = member_of(command, "since"); !given || given->is_null()) {
    return Command::Subscribe{std::move(*topics), {}};
  }
  const auto since = parse_cursor(member_of<std::string_view>(command, "since").value_or(""));
  if (!since) return std::unexpected(since.error());
  return Command::Subscribe{std::move(*topics), *since};
}

OrRefusal<Command::Action> unsubscription_in(dom::object command) {
  auto topics = topics_in(command, "unsubscribe");
  if (!topics) return std::unexpected(topics.error());
  return Command::Unsubscribe{std::move(*topics)};
}

OrRefusal<Command::Action> action_in(dom::object command) {
  OrRefusal<void> known;
  if (member_of(command, "subscribe")) {
    known = check_keys(command, {"subscribe", "since", "ref"});
    if (known) return subscription_in(command);
  } else if (member_of(command, "unsubscribe")) {
    known = check_keys(command, {"unsubscribe", "ref"});
    if (known) return unsubscription_in(command);
  } else if (member_of(command, "publish")) {
    known = check_keys(command, {"publish", "data", "encoding", "ref"});
    if (known) return publication_in(command, "publish");
  } else if (const auto token = member_of<std::string_view>(command, "token")) {
    known = check_keys(command, {"token", "ref"});
    if (known) return Command::Refresh{std::string(*token)};
  } else {
    return refuse(400, "a command is one of subscribe, unsubscribe, publish and token");
  }
  return std::unexpected(known.error());
}

OrRefusal<Publication> batch_item_in(dom::element item) {
  dom::object object;
  if (item.get(object) != simdjson::SUCCESS) return refuse(400, "it must be an object");
  const OrRefusal<void> known = check_keys(object, {"topic", "data", "encoding"});
  return known ? publication_in(object, "topic") : std::unexpected(known.error());
}

}  // namespace

Command parse_command(std::string_view text) {
  dom::parser parser;
  dom::object command;
  if (!parse_json(parser, text, command)) {
    return {refuse(400, "a command must be a JSON object"), {}};
  }
  std::string ref;
  if (const auto given = member_of(command, "ref")) {
    if (given->is_string() || given->is_number()) ref = simdjson::minify(*given);
    if (ref.empty() || ref.size() > longest_ref) {
      return {refuse(400, R"("ref" must be a number, or a short string)"), {}};
    }
  }
  return {action_in(command), std::move(ref)};
}

OrRefusal<std::vector<Publication>> parse_batch(std::string_view text) {
  dom::parser parser;
  dom::array batch;
  if (!parse_json(parser, text, batch)) {
    return refuse(400, R"(a batch must be a JSON array of {"topic", "data"})");
  }
  if (batch.size() > longest_batch) {
    return refuse(413, "a batch may have " + std::to_string(longest_batch) + " messages");
  }
  std::vector<Publication> messages;
  messages.reserve(batch.size());
  for (const dom::element item : batch) {
    OrRefusal<Publication> message = batch_item_in(item);
    if (!message) {
      return refuse(400, "item " + std::to_string(messages.size()) + ": " + message.error().reason);
    }
    messages.push_back(std::move(*message));
  }
  return messages;
}

OrRefusal<std::vector<std::string>> parse_topic_list(std::string_view text) {
  std::vector<std::string_view> names;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::string_view name = text.substr(start, text.find(',', start) - start);
    names.push_back(name);
    start += name.size() + 1;
  }
  return distinct_topics(names);
}

OrRefusal<Cursor> parse_cursor(std::string_view text) {
  if (const std::optional<Cursor> cursor = Cursor::parse(text)) return *cursor;
  return refuse(400, "the id to resume from is none that the gateway gave");
}

}  // namespace netpark::gateway
