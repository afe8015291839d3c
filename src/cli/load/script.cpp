#include "script.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "components.hpp"
#include "http.hpp"

namespace netpark::cli {
namespace {

/// Enough that neighbouring messages and connections differ, and few enough to stay in a cache.
std::size_t messages_in_loop(std::size_t size) {
  constexpr std::size_t loop_size = std::size_t{256} << 10U;
  return std::clamp<std::size_t>(loop_size / size, 3, 4096);
}

std::vector<std::string> random_payloads(std::size_t size, bool printable) {
  constexpr unsigned printable_count = '~' - ' ' + 1;
  std::mt19937 random;  // A fixed seed, so that a failure repeats.
  std::vector<std::string> payloads(messages_in_loop(size), std::string(size, '\0'));
  for (std::string& payload : payloads) {
    for (char& byte : payload) {
      byte = static_cast<char>(printable ? ' ' + (random() % printable_count) : random());
    }
  }
  return payloads;
}

/// `encode` must give the same size for all.
template <class Encode = std::identity>
Messages loop_of(const std::vector<std::string>& payloads, Encode encode = {}) {
  std::string loop;
  for (const std::string& payload : payloads) loop += encode(payload);
  return {.bytes = std::make_shared<Payload>(loop), .size = loop.size() / payloads.size()};
}

Messages repeating(const std::string& message) {
  return loop_of(std::vector(messages_in_loop(message.size()), message));
}

Messages echo_messages(const Plan& plan) {
  const Framing* framing = plan.format.framing();
  if (framing == nullptr) return {.bytes = std::make_shared<Payload>(plan.size), .size = plan.size};
  return loop_of(
      random_payloads(plan.size, plan.format.is_line()), [&](const std::string& payload) {
        const Framing::Envelope envelope = framing->wrap(payload).value();
        std::string frame(envelope.prefix.begin(), envelope.prefix.begin() + envelope.prefix_size);
        return frame.append(payload).append(envelope.suffix.view());
      });
}

Script websocket_script(const Plan& plan) {
  const std::vector<std::string> payloads = random_payloads(plan.size, plan.text);
  const auto frame = [&](const std::string& payload) {
    return client_frame(message_type(plan), payload);
  };
  return {.requests = loop_of(payloads, frame), .replies = loop_of(payloads)};
}

}  // namespace

Script Script::of(const Plan& plan) {
  if (plan.target.protocol == Protocol::websocket) return websocket_script(plan);
  if constexpr (has_http) {
    if (plan.target.protocol == Protocol::http) {
      return {.requests = repeating(get_request(plan.target))};
    }
  }
  if (plan.reply) return {.requests = repeating("?"), .replies = loop_of({*plan.reply})};
  const Messages messages = echo_messages(plan);
  return {.requests = messages, .replies = messages};
}

}  // namespace netpark::cli
