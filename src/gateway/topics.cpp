#include "gateway/topics.hpp"

#include <cstdint>

namespace netpark::gateway {
namespace {

/// A set's items are `const` only for the sake of their key, which here is so by itself.
Topic& writable(const Topic& topic) noexcept { return const_cast<Topic&>(topic); }

}  // namespace

Topic* Topics::find(std::string_view name) {
  const Part& part = parts_[part_of(name)];
  const auto found = part.find(name);
  return found != part.end() ? &writable(*found) : nullptr;
}

Topic& Topics::find_or_add(const std::string& name) {
  if (Topic* const topic = find(name)) return *topic;
  const Topic& added = *parts_[part_of(name)].insert(Topic{name}).first;
  ++size_;
  return writable(added);
}

void Topics::remove_if_unused(Topic& topic) noexcept {
  if (!topic.audience.seats().empty() || topic.index.size() != 0) return;
  Part& part = parts_[part_of(topic.name)];
  part.erase(part.find(topic));
  --size_;
}

void Topics::seat(Subscriber& subscriber, Topic& topic) {
  const auto place = static_cast<std::uint32_t>(topic.audience.seats().size());
  try {
    topic.audience.add(subscriber);
    subscriber.subscriptions.add({&topic, place});
  } catch (...) {
    if (topic.audience.seats().size() > place) topic.audience.remove(place);
    remove_if_unused(topic);
    throw;
  }
  ++seats_;
}

void Topics::unseat(Subscriber& subscriber, Topic& topic) noexcept {
  const std::uint32_t place = subscriber.subscriptions.find(&topic)->seat;
  topic.audience.seats().back()->subscriptions.find(&topic)->seat = place;
  topic.audience.remove(place);
  subscriber.subscriptions.remove(&topic);
  --seats_;
  remove_if_unused(topic);
}

}  // namespace netpark::gateway
