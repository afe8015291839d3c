#include "gateway/nats_subjects.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "gateway/base64.hpp"
#include "gateway/topic_name.hpp"

namespace netpark::gateway::nats {
namespace {

constexpr std::uint32_t messages_per_lap = 64;

std::string start_of_subjects(std::string_view stream) {
  return "netpark." + std::string(stream) + '.';
}

}  // namespace

Subjects::Subjects(std::string_view stream, std::uint64_t epoch)
    : epoch_(epoch), prefix_(start_of_subjects(stream)) {
  std::array<char, 16> digits{};
  prefix_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), epoch, 16).ptr);
  prefix_ += '.';
  topics_prefix_ = prefix_ + "topic.";
}

std::optional<Subjects> Subjects::parse(std::string_view stream, std::string_view pattern) {
  const std::string_view rest =
      pattern.substr(std::min(pattern.size(), start_of_subjects(stream).size()));
  std::uint64_t epoch = 0;
  std::from_chars(rest.data(), rest.data() + rest.size(), epoch, 16);
  Subjects subjects(stream, epoch);
  if (subjects.all() != pattern) return std::nullopt;
  return subjects;
}

std::string Subjects::of_topic(std::string_view topic, std::uint32_t serial) const {
  return topics_prefix_ + to_base64url(topic) + '.' + std::to_string(serial / messages_per_lap);
}

std::optional<std::string> Subjects::topic_of(std::string_view subject) const {
  if (!subject.starts_with(topics_prefix_)) return std::nullopt;
  const std::string_view rest = subject.substr(topics_prefix_.size());
  if (!rest.contains('.')) return std::nullopt;
  const std::optional<Buffer> topic = from_base64url(rest.substr(0, rest.rfind('.')));
  if (!topic || !check_topic(topic->view())) return std::nullopt;
  return std::string(topic->view());
}

}  // namespace netpark::gateway::nats
