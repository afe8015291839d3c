#include "traffic.hpp"

#include <optional>
#include <utility>

namespace netpark::cli {
namespace {

/// Reads while it writes: a server may answer the start of a large request before reading the rest.
Task<Result<void>> exchange(Client& client) {
  return with_group([&client](Group& group) {
    group.go(client.receive(1));
    group.go(client.send(1));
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
      auto received = co_await client_.receive(1);
      if (!received) {
        request->slot.forget();  // Or one request too many could leave before the sender stops.
        co_return std::unexpected(received.error());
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
  co_return co_await with_group([&](Group& group) {
    group.go(requests.receive_replies(latencies));
    group.go(requests.send_requests(schedule));
  });
}

Task<Result<void>> receive_batch(Client& client, std::size_t count, Clock::time_point start,
                                 Histogram& latencies) {
  while (count > 0) {
    const auto received = co_await client.receive(count);
    if (!received) co_return std::unexpected(received.error());
    latencies.record(Clock::now() - start, *received);
    count -= *received;
  }
  co_return {};
}

/// The kernel takes a batch this small whole, so nobody need read while it is written.
constexpr std::size_t largest_lockstep_batch = std::size_t{32} << 10U;

/// One batch at a time, in one write and one task. Unlike a `Pipeline`, it does nothing for each
/// request, and every server gets the same batches however it splits its replies.
Task<Result<void>> take_turns(Client& client, Schedule schedule, std::size_t batch,
                              Histogram& latencies) {
  for (Clock::time_point now = Clock::now(); !schedule.finished(now); now = Clock::now()) {
    Result<void> outcome;
    if (schedule.next(now) > now) outcome = co_await sleep_until(schedule.next(now));
    const Clock::time_point start = schedule.take(now);
    if (outcome) outcome = co_await client.send(batch);
    if (outcome) outcome = co_await receive_batch(client, batch, start, latencies);
    if (!outcome) co_return outcome;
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
  const bool due_together = plan.in_flight == 1 || plan.rate == 0;
  if (due_together && plan.in_flight * client.request_size() <= largest_lockstep_batch) {
    return take_turns(client, schedule, plan.in_flight, latencies);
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

Task<Result<void>> fan_out(std::span<const std::unique_ptr<Client>> members, std::size_t burst,
                           Clock::time_point end, Histogram& latencies) {
  for (Clock::time_point start = Clock::now(); start < end; start = Clock::now()) {
    auto delivered = co_await with_group([&](Group& group) {
      group.go(members.front()->send(burst));
      for (const auto& member : members) group.go(receive_batch(*member, burst, start, latencies));
    });
    if (!delivered) co_return delivered;
  }
  co_return {};
}

}  // namespace netpark::cli
