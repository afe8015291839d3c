#include "traffic.hpp"

#include <optional>
#include <utility>

namespace netpark::cli {
namespace {

/// Reads while it writes: a server may answer the start of a large request before reading the rest.
Task<Result<void>> exchange(Client& client) {
  return with_group([&client](Group& group) -> Task<> {
    group.go(client.receive());
    group.go(client.send(1));
    co_return;
  });
}

/// The two tasks of a busy connection. Neither waits for the other's I/O, so no size of message and
/// no number in flight can deadlock them.
class Pipeline {
 public:
  Pipeline(Client& client, std::size_t in_flight)
      : client_(client), slots_(in_flight), unanswered_(in_flight) {}

  Task<Result<void>> send_requests(Schedule schedule) {
    for (;;) {
      auto slot = co_await slots_.acquire();
      if (!slot) co_return std::unexpected(slot.error());
      Clock::time_point now = Clock::now();
      if (schedule.finished(now)) break;
      if (schedule.next(now) > now) {
        auto slept = co_await sleep_until(schedule.next(now));
        if (!slept) co_return slept;
        now = Clock::now();
      }
      auto sent = co_await client_.send(queue_due_requests(schedule, now, std::move(*slot)));
      if (!sent) co_return sent;
    }
    unanswered_.close();
    co_return {};
  }

  Task<Result<void>> receive_replies(Histogram& latencies) {
    for (;;) {
      auto request = co_await unanswered_.receive();
      if (!request && request.error() == Errc::closed) co_return {};
      if (!request) co_return std::unexpected(request.error());
      auto received = co_await client_.receive();
      if (!received) {
        request->slot.forget();  // Or one request too many could leave before the sender stops.
        co_return received;
      }
      latencies.record(Clock::now() - request->start);
    }
  }

 private:
  struct Request {
    Clock::time_point start;
    Semaphore::Permit slot;
  };

  /// Queues one request in `slot`, then each further one that is due and finds a slot of its own.
  std::size_t queue_due_requests(Schedule& schedule, Clock::time_point now,
                                 std::optional<Semaphore::Permit> slot) {
    std::size_t count = 0;
    for (; slot; ++count) {
      // Cannot fail: the channel has room for every slot.
      (void)unanswered_.try_send({.start = schedule.take(now), .slot = std::move(*slot)});
      const bool more_due = !schedule.finished(now) && schedule.next(now) <= now;
      slot = more_due ? slots_.try_acquire() : std::nullopt;
    }
    return count;
  }

  Client& client_;
  Semaphore slots_;
  Channel<Request> unanswered_;
};

Task<Result<void>> pipeline(Client& client, Schedule schedule, std::size_t in_flight,
                            Histogram& latencies) {
  Pipeline requests(client, in_flight);
  co_return co_await with_group([&](Group& group) -> Task<> {
    group.go(requests.receive_replies(latencies));
    group.go(requests.send_requests(schedule));
    co_return;
  });
}

/// The kernel takes a request this small whole, so nobody need read while it is written.
constexpr std::size_t largest_lockstep_request = 4096;

/// One request at a time, in one task, which costs less than a `Pipeline`.
Task<Result<void>> take_turns(Client& client, Schedule schedule, Histogram& latencies) {
  for (Clock::time_point now = Clock::now(); !schedule.finished(now);) {
    Result<void> outcome;
    if (schedule.next(now) > now) outcome = co_await sleep_until(schedule.next(now));
    const Clock::time_point start = schedule.take(now);
    if (outcome) outcome = co_await client.send(1);
    if (outcome) outcome = co_await client.receive();
    if (!outcome) co_return outcome;
    now = Clock::now();
    latencies.record(now - start);
  }
  co_return {};
}

}  // namespace

Task<Result<void>> connect_and_exchange(Client& client) {
  auto connected = co_await client.connect();
  if (!connected) co_return connected;
  co_return co_await exchange(client);
}

Task<Result<void>> keep_busy(Client& client, Schedule schedule, const Plan& plan,
                             Histogram& latencies) {
  if (plan.in_flight == 1 && plan.size <= largest_lockstep_request) {
    return take_turns(client, schedule, latencies);
  }
  return pipeline(client, schedule, plan.in_flight, latencies);
}

Task<Result<void>> churn(Client& client, Schedule schedule, Histogram& latencies) {
  for (Clock::time_point now = Clock::now(); !schedule.finished(now); now = Clock::now()) {
    const Clock::time_point start = schedule.take(now);
    auto outcome = co_await sleep_until(start);
    if (outcome) outcome = co_await connect_and_exchange(client);
    if (!outcome) co_return outcome;
    client.close();
    latencies.record(Clock::now() - start);
  }
  co_return {};
}

}  // namespace netpark::cli
