#include "gateway/nats_mirror.hpp"

#include <algorithm>
#include <chrono>
#include <random>
#include <string>
#include <utility>

#include <netpark/base/log.hpp>
#include <netpark/runtime/sleep.hpp>

namespace netpark::gateway::nats {
namespace {

/// A witness is back well within the least of these polls. Their number is random, so that nodes
/// that start together do not each make the stream anew.
constexpr std::chrono::milliseconds seal_poll_period{50};
constexpr int fewest_seal_polls = 40;
constexpr int most_seal_polls = 60;

/// The subscribers' sockets are written only when the task lets its worker go.
constexpr std::size_t bytes_per_turn = std::size_t{64} << 10;
constexpr std::size_t bytes_per_message = 1024;  // Beside its payload.

constexpr const char* lost_its_end = "the broker has lost the end of the stream";

}  // namespace

Mirror::Mirror(Hub& hub, Testimony& testimony, Link& link, Stream& stream,
               StreamState state) noexcept
    : hub_(hub), testimony_(testimony), link_(link), stream_(stream), state_(std::move(state)) {}

Task<> Mirror::catch_up() {
  const std::uint64_t epoch = state_.subjects.epoch();
  const bool is_witness = testimony_.epoch == epoch;
  if (!is_witness) co_await wait_for_seal();
  if (hub_.cursor().epoch != epoch) {
    co_await hub_.start_over({.epoch = epoch, .sequence = state_.forgotten});
    testimony_ = {};
  }
  cursor_ = hub_.cursor().sequence;
  if (state_.last < cursor_) co_await give_up_on_epoch(lost_its_end);
  co_await pass_hole_up_to(state_.forgotten);

  // The message at the cursor comes again, to be compared.
  position_ = cursor_ > state_.forgotten ? cursor_ - 1 : cursor_;
  co_await stream_.consume_from(position_ + 1);
  const StreamState consumed = co_await stream_.confirm(state_.subjects);
  while (position_ < consumed.last) co_await take_deliveries();

  if (is_witness) co_await stream_.seal(state_.subjects);
  testimony_.epoch = epoch;
}

Task<> Mirror::follow() {
  for (;;) co_await take_deliveries();
}

Task<> Mirror::wait_for_seal() {
  std::random_device source;
  const int polls = std::uniform_int_distribution(fewest_seal_polls, most_seal_polls)(source);
  for (int poll = 0; poll < polls; ++poll) {
    const bool is_sealed = co_await stream_.is_sealed();
    co_await stream_.confirm(state_.subjects);  // Or it could be another epoch's seal.
    if (is_sealed) co_return;
    or_failure(co_await sleep(seal_poll_period));
  }
  co_await give_up_on_epoch("the broker has restarted, and no node can tell if it lost messages");
}

Task<> Mirror::give_up_on_epoch(const char* reason) {
  log(LogLevel::warning, std::string("nats: making the stream anew: ") + reason);
  co_await stream_.make_anew(state_);
  throw Failure(reason);
}

Task<> Mirror::take_deliveries() {
  std::vector<Message> deliveries = co_await link_.receive();
  std::size_t bytes = 0;
  for (Message& kept : deliveries) {
    const Message delivery = std::move(kept);
    count(delivery);
    if (delivery.kind == Message::Kind::heartbeat) {
      co_await pass_hole_up_to(position_);
    } else if (delivery.kind == Message::Kind::stored && position_ > cursor_) {
      if (position_ > cursor_ + 1) co_await pass_hole_up_to(position_ - 1);
      if (!copy_to_hub(delivery)) co_await take_other(delivery);
      cursor_ = position_;
      testimony_.stored_at = delivery.stored_at;
    } else if (delivery.kind == Message::Kind::stored &&
               testimony_.stored_at.value_or(delivery.stored_at) != delivery.stored_at) {
      co_await give_up_on_epoch(lost_its_end);
    }
    // Answering only now is what holds the broker back for a node that is busy.
    if (!delivery.answer_to.empty()) co_await link_.tell(delivery.answer_to);

    bytes += bytes_per_message + delivery.payload.size();
    if (bytes < bytes_per_turn) continue;
    bytes = 0;
    progress_.raise_to(cursor_);
    or_failure(co_await yield());
  }
  progress_.raise_to(cursor_);
}

void Mirror::count(const Message& delivery) {
  if (delivery.kind == Message::Kind::flow_control) return;
  const std::uint64_t step = delivery.kind == Message::Kind::stored ? 1 : 0;
  if (delivery.consumer_sequence != delivered_ + step ||
      delivery.stream_sequence < position_ + step) {
    throw Failure("a delivery was lost on its way");
  }
  delivered_ = delivery.consumer_sequence;
  position_ = delivery.stream_sequence;
}

bool Mirror::copy_to_hub(const Message& message) {
  std::optional<std::string> topic = state_.subjects.topic_of(message.subject);
  if (!topic) return false;
  hub_.append({.topic = *std::move(topic), .payload = message.payload});
  return true;
}

Task<> Mirror::take_other(const Message& message) {
  if (message.subject == state_.subjects.disconnect()) {
    co_await hub_.roster().disconnect(std::string(message.payload.view()));
  } else {
    // If the stream has been given another epoch's subjects, this is a message after all.
    if (!state_.subjects.contains(message.subject)) co_await stream_.confirm(state_.subjects);
    if (!std::exchange(has_met_foreign_message_, true)) {
      log(LogLevel::warning, "nats: ignoring what no gateway has published, such as message " +
                                 std::to_string(message.stream_sequence));
    }
  }
  hub_.skip();
}

Task<> Mirror::pass_hole_up_to(std::uint64_t sequence) {
  if (sequence <= cursor_) co_return;
  co_await hub_.start_over({.epoch = state_.subjects.epoch(), .sequence = sequence});
  cursor_ = sequence;
  testimony_.stored_at.reset();
}

}  // namespace netpark::gateway::nats
