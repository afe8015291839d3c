// The frame of `run_session` is kept for as long as the connection, so it holds little but one
// wait. All else happens in coroutines whose frames come and go.

#include "gateway/session.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>
#include <variant>

#include <netpark/runtime/cancellation.hpp>

#include "gateway/actions.hpp"
#include "gateway/allowance.hpp"
#include "gateway/notice.hpp"
#include "gateway/protocol.hpp"
#include "gateway/protocol_input.hpp"
#include "gateway/subscriber.hpp"

namespace netpark::gateway {
namespace {

/// How long a client may take over one step of a replay, or over its backlog once it is dismissed.
constexpr std::chrono::seconds time_to_catch_up{60};
constexpr std::chrono::seconds time_to_say_goodbye{5};

Task<> whatever_comes_of(Task<Result<void>> closing) { (void)co_await closing; }

class Session {
 public:
  enum class Phase : std::uint8_t { serving, ending, ended };

  explicit Session(Opening& opening) noexcept
      : subscriber_(
            std::move(opening.conn),
            opening.socket != ws::WebSocket() ? Transport::websocket : Transport::event_stream,
            std::move(opening.grant)),
        node_(opening.node),
        socket_(std::move(opening.socket)) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    node_.hub.unsubscribe_all(subscriber_);
    node_.hub.roster().remove(subscriber_);
  }

  [[nodiscard]] const Conn& conn() const noexcept { return subscriber_.conn(); }
  [[nodiscard]] Phase phase() const noexcept { return phase_; }

  Task<> open(std::unique_ptr<Opening> opening) {
    if (!node_.hub.roster().enrol(subscriber_)) {
      subscriber_.dismiss(node_.is_draining ? Dismissal::draining : Dismissal::full);
      co_return;
    }
    node_.metrics.connections.add();
    subscriber_.watch_expiry();
    co_await catch_up(opening->catch_up);
  }

  /// Deals with whatever has ended the wait: a command, the client's end, or a dismissal.
  Task<> attend() {
    // A client has nothing to say on an event stream, so any news is its end.
    if (phase_ == Phase::serving && !subscriber_.is_event_stream() && is_in_good_standing()) {
      return take_command();
    }
    phase_ = Phase::ended;
    node_.hub.unsubscribe_all(subscriber_);
    if (!check_cancellation()) subscriber_.dismiss(Dismissal::draining);
    if (!is_in_good_standing()) return whatever_comes_of(say_goodbye(subscriber_.dismissal()));
    return whatever_comes_of(subscriber_.is_event_stream() ? conn().finish() : socket_.close());
  }

 private:
  bool is_in_good_standing() noexcept {
    if (subscriber_.grant.expiry().has_passed()) subscriber_.dismiss(Dismissal::expired);
    return subscriber_.dismissal() == Dismissal::none;
  }

  /// Each step waits for the socket to take the last, so a replay holds next to no memory.
  Task<> catch_up(CatchUp& progress) {
    while (is_in_good_standing() && !node_.hub.catch_up(subscriber_, progress)) {
      const Clock::time_point limit =
          std::min(Deadline(time_to_catch_up).time(), subscriber_.grant.expiry().time());
      const Result<void> flushed = co_await with_deadline(limit, conn().flush());
      if (flushed) continue;
      if (flushed.error() != Errc::timeout) co_return conn().abort();
      if (is_in_good_standing()) subscriber_.dismiss(Dismissal::slow);
    }
  }

  Task<> take_command() {
    // What came may have been only pings. So it looks up from the read to count them, and to let
    // the idle wait take over again.
    constexpr std::chrono::milliseconds first_look{100};
    constexpr std::chrono::seconds later_look{1};
    Result<ws::Message> message = co_await with_timeout(first_look, socket_.read());
    count_against_rate(message);
    for (const Deadline limit = node_.settings.limits.message_time; is_unfinished(message);) {
      message = co_await with_deadline(std::min(Deadline(later_look).time(), limit.time()),
                                       socket_.read());
      count_against_rate(message);
      if (is_unfinished(message) && limit.has_passed()) subscriber_.dismiss(Dismissal::stalled);
    }
    if (message && is_in_good_standing()) {
      // Its topics are live while a command waits for the broker, so that must end at expiry.
      (void)co_await with_deadline(subscriber_.grant.expiry(), obey(message->view()));
    } else if (message || message.error() != Errc::timeout || socket_.close_status() ||
               !check_cancellation()) {
      phase_ = Phase::ending;
    }
  }

  void count_against_rate(const Result<ws::Message>& read) noexcept {
    const std::uint32_t before = std::exchange(control_frames_, socket_.control_frames_received());
    const std::uint32_t count = control_frames_ - before + (read ? 1 : 0);
    if (!allowance_.take(count, node_.settings.limits.client_rate)) {
      subscriber_.dismiss(Dismissal::too_fast);
    }
  }

  bool is_unfinished(const Result<ws::Message>& read) noexcept {
    return !read && read.error() == Errc::timeout && check_cancellation() &&
           is_in_good_standing() && socket_.has_buffered_input();
  }

  Task<> obey(std::string_view text) {
    Command command = parse_command(text);
    OrRefusal<void> outcome;
    if (command.action) {
      outcome = co_await std::visit([&](auto& action) { return carry_out(action, command.ref); },
                                    *command.action);
    } else {
      outcome = std::unexpected(std::move(command.action.error()));
    }
    if (outcome) co_return;
    node_.metrics.count_refusal(outcome.error().status);
    tell(json::refused(outcome.error(), command.ref));
  }

  Task<OrRefusal<void>> carry_out(Command::Subscribe& command, const std::string& ref) {
    OrRefusal<void> allowed = check_subscribe(node_, subscriber_.grant, command.topics);
    if (allowed)
      allowed = check_topic_count(node_, node_.hub.count_with(subscriber_, command.topics));
    if (allowed && command.since) allowed = co_await wait_for_cursor(node_, *command.since);
    if (!allowed) co_return allowed;
    CatchUp progress{std::move(command.topics), command.since, ref};
    co_await catch_up(progress);
    co_return {};
  }

  Task<OrRefusal<void>> carry_out(const Command::Unsubscribe& command, const std::string& ref) {
    // The hub's lock is held for every name.
    OrRefusal<void> allowed = check_topic_count(node_, command.topics.size());
    if (allowed) unsubscribe(command.topics, ref);
    co_return allowed;
  }

  Task<OrRefusal<void>> carry_out(const Publication& message, const std::string& ref) {
    auto ids = co_await publish(node_, subscriber_.grant, {&message, 1});
    if (!ids) co_return std::unexpected(std::move(ids.error()));
    tell(json::published(ids->front(), ref));
    co_return {};
  }

  Task<OrRefusal<void>> carry_out(const Command::Refresh& command, const std::string& ref) {
    OrRefusal<Grant> grant = node_.access.verify(command.token);
    if (!grant) co_return std::unexpected(std::move(grant.error()));
    if (grant->user() != subscriber_.grant.user()) {
      co_return refuse(403, "a new token must name the same user");
    }
    std::vector<std::string> lost = node_.hub.topics_of(subscriber_);
    std::erase_if(lost, [&grant](const std::string& name) { return grant->may_subscribe(name); });
    if (!lost.empty()) unsubscribe(lost, {});
    node_.hub.roster().regrant(subscriber_, std::move(*grant));
    subscriber_.watch_expiry();
    tell(json::refreshed(ref));
    co_return {};
  }

  void unsubscribe(std::span<const std::string> topics, std::string_view ref) {
    node_.hub.unsubscribe(subscriber_, topics);
    tell(json::unsubscribed(topics, ref));
  }

  void tell(std::string_view json) { node_.hub.tell(subscriber_, frame_of(json)); }

  /// It is no coroutine, since a drain has all connections waiting for what it gives.
  Task<Result<void>> say_goodbye(Dismissal why) {
    const DismissalFacts& facts = facts_of(why);
    node_.metrics.dismissals.at(facts.label).add();
    if (facts.is_logged) {
      const std::string_view user = subscriber_.grant.user();
      node_.log.warn("closing " + conn().remote_address().to_string() +
                     (user.empty() ? "" : " of user " + std::string(user)) + " with " +
                     std::to_string(facts.close_code) + ": " + std::string(facts.reason));
    }
    const Deadline limit = conn().queued_bytes() != 0 ? time_to_catch_up : time_to_say_goodbye;
    if (!subscriber_.is_event_stream()) return socket_.close(facts.close_code, facts.reason, limit);
    (void)conn().try_write(http::encode({.data = json::closing(facts), .type = "close"}), SIZE_MAX);
    return conn().finish(limit);
  }

  Subscriber subscriber_;
  Node& node_;
  const ws::WebSocket socket_;
  Allowance allowance_;
  std::uint32_t control_frames_ = 0;  // That have been counted against it.
  Phase phase_ = Phase::serving;
};

/// If it were inlined, its locals and its value would be in the frame of every idle subscriber.
[[gnu::noinline]] void advance(Task<>& step, Session& session) { step = session.attend(); }

}  // namespace

Task<> run_session(std::unique_ptr<Opening> opening) {
  Session session(*opening);
  for (Task<> step = session.open(std::move(opening));; advance(step, session)) {
    co_await step;
    if (session.phase() == Session::Phase::ended) break;
    // It takes less room than a read.
    if (session.phase() == Session::Phase::serving) (void)co_await session.conn().readable();
  }
}

}  // namespace netpark::gateway
