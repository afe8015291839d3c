#include "gateway/protocol.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include <netpark/websocket/message.hpp>
#include <nlohmann/json.hpp>

#include "gateway/base64.hpp"
#include "gateway/json_escape.hpp"

namespace netpark::gateway {
namespace {

void append_json(std::string& json, std::string_view text) {
  json += '"';
  append_escaped(json, text, escaped_size(text));
  json += '"';
}

void append_json(std::string& json, Cursor cursor) {
  json.append("\"").append(cursor.to_string()).append("\"");
}

/// Of a topic, or a cursor.
std::string as_json(const auto& value) {
  std::string json;
  append_json(json, value);
  return json;
}

template <class Item>
std::string array_of(std::span<const Item> items) {
  std::string json = "[";
  for (const Item& item : items) {
    if (json.size() > 1) json += ',';
    append_json(json, item);
  }
  return std::move(json) + ']';
}

/// It may quote a client, and so be anything but UTF-8.
std::string reason_as_json(std::string_view reason) {
  return nlohmann::json(reason).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string answer(std::string members, std::string_view ref) {
  if (!ref.empty()) members.append(R"(,"ref":)").append(ref);
  return '{' + members + '}';
}

}  // namespace

Draft::Draft(const Publication& message) : data_(message.payload) {
  constexpr std::size_t envelope_size = 24;
  before_id_.reserve(envelope_size + message.topic.size());
  before_id_ += R"({"topic":)";
  append_json(before_id_, message.topic);
  before_id_ += R"(,"id":")";

  // A control character takes six bytes. A short text may have any number of them.
  constexpr std::size_t short_text = 4096;
  const std::string_view payload = message.payload.view();
  const std::size_t size = ws::is_utf8(payload) ? escaped_size(payload) : SIZE_MAX;
  is_base64_ = size > std::max(2 * payload.size(), short_text);
  if (is_base64_) {
    data_ = to_base64(payload);
  } else if (size != payload.size()) {
    append_escaped(data_.emplace<std::string>(), payload, size);
  }
}

std::array<Bytes, 5> Draft::with_id(std::string_view id) const noexcept {
  const std::string_view end = is_base64_ ? R"(","encoding":"base64"})" : R"("})";
  const Bytes data = std::visit([](const auto& bytes) { return Bytes(bytes); }, data_);
  return {before_id_, id, R"(","data":")", data, end};
}

std::string json::id(Cursor cursor) { return R"({"id":)" + as_json(cursor) + '}'; }

std::string json::ids(std::span<const Cursor> cursors) {
  return R"({"ids":)" + array_of(cursors) + '}';
}

std::string json::gap(std::string_view topic) { return R"({"gap":)" + as_json(topic) + '}'; }

std::string json::closing(const DismissalFacts& facts) {
  return R"({"code":)" + std::to_string(facts.close_code) + R"(,"reason":)" +
         reason_as_json(facts.reason) + '}';
}

std::string json::error(std::string_view reason) {
  return R"({"error":)" + reason_as_json(reason) + '}';
}

std::string json::subscribed(std::span<const std::string> topics, Cursor cursor,
                             std::string_view ref) {
  return answer(R"("subscribed":)" + array_of(topics) + R"(,"id":)" + as_json(cursor), ref);
}

std::string json::replaying(std::span<const std::string> topics, Cursor since,
                            std::string_view ref) {
  return answer(R"("replaying":)" + array_of(topics) + R"(,"since":)" + as_json(since), ref);
}

std::string json::unsubscribed(std::span<const std::string> topics, std::string_view ref) {
  return answer(R"("unsubscribed":)" + array_of(topics), ref);
}

std::string json::published(Cursor cursor, std::string_view ref) {
  return answer(R"("published":)" + as_json(cursor), ref);
}

std::string json::refreshed(std::string_view ref) { return answer(R"("refreshed":true)", ref); }

std::string json::refused(const Refusal& refusal, std::string_view ref) {
  return answer(R"("error":)" + reason_as_json(refusal.reason) + R"(,"status":)" +
                    std::to_string(refusal.status),
                ref);
}

}  // namespace netpark::gateway
