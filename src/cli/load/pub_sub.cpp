#include "pub_sub.hpp"

#include <cstddef>
#include <deque>
#include <string_view>
#include <utility>

#include "attendants.hpp"
#include "checkpoint.hpp"
#include "dial.hpp"
#include "ledger.hpp"
#include "progress.hpp"
#include "publisher.hpp"
#include "subscriber.hpp"

namespace netpark::cli {
namespace {

/// Subscribers attend through all stages, since heartbeats need answers. Publishers connect for
/// each stage, since a gateway closes idle ones.
class PubSubDriver {
 public:
  PubSubDriver(const Plan& plan, Measurement& measurement)
      : plan_(plan), measurement_(measurement), ledger_(plan, warm_up_) {
    for (std::size_t number = 0; number < plan.connections; ++number) {
      subscribers_.emplace_back(plan, ledger_, number);
    }
    for (std::size_t number = 0; number < plan.pub_sub.publishers; ++number) {
      publishers_.emplace_back(plan, ledger_, number);
    }
  }

  Task<Result<void>> run(Group& attendants) {
    const auto subscribe = [&](std::size_t number) {
      return enrol(subscribers_[number], attendants);
    };
    auto outcome = co_await connect_all(plan_, subscribe);
    if (outcome && plan_.warmup.count() > 0) {
      outcome = co_await apply_load("warming up", plan_.warmup, false);
    }
    if (outcome) outcome = co_await pause();
    ledger_.report_to(measurement_);
    if (outcome) {
      outcome = co_await apply_load("measuring", plan_.duration, plan_.pub_sub.reconnect);
    }
    if (outcome) outcome = co_await pause();
    co_return outcome;
  }

 private:
  Task<Result<void>> checked(Task<Result<void>> work) {
    return measurement_.fault.catching(std::move(work));
  }

  Task<Result<void>> enrol(Subscriber& subscriber, Group& attendants) {
    auto connected = co_await checked(subscriber.connect());
    if (connected) attendants.go(checked(subscriber.attend()));
    co_return connected;
  }

  Task<Result<void>> pause() const {
    if (plan_.checkpoints) stop_at_checkpoint();
    if (plan_.pub_sub.live_checkpoints) co_return co_await wait_at_live_checkpoint();
    co_return {};
  }

  Task<Result<void>> apply_load(std::string_view stage, Clock::duration duration, bool drops) {
    Measurement& measurement = ledger_.measurement();
    const Progress progress(stage, "deliveries", [&] { return measurement.latencies.count(); });
    co_return co_await with_attendants([&](Group& attendants) -> Task<Result<void>> {
      for (Publisher& publisher : publishers_) {
        auto connected = co_await publisher.connect();
        if (!connected) co_return connected;
        attendants.go(checked(publisher.attend()));
      }
      const Clock::time_point start = Clock::now();
      auto outcome = co_await publish(start, start + duration, drops);
      if (outcome) outcome = co_await checked(ledger_.wait_until_settled());
      if (outcome) outcome = co_await sleep_until(start + duration);
      measurement.elapsed = Clock::now() - start;
      co_return outcome;
    });
  }

  Task<Result<void>> publish(Clock::time_point start, Clock::time_point end, bool drops) {
    return with_group([this, start, end, drops](Group& group) -> Task<Result<void>> {
      if (drops) group.go(drop_all_at(start + ((end - start) / 4)));
      if (plan_.rate == 0) co_return co_await publish_in_rounds(end);
      for (Publisher& publisher : publishers_) group.go(publisher.post_at_rate(start, end));
      co_return {};
    });
  }

  Task<Result<void>> publish_in_rounds(Clock::time_point end) {
    const auto post_all = [this](Group& group) {
      for (Publisher& publisher : publishers_) group.go(publisher.post_bursts());
    };
    Result<void> outcome;
    while (outcome && Clock::now() < end) {
      outcome = co_await with_group(post_all);
      if (outcome) outcome = co_await checked(ledger_.wait_until_settled());
    }
    co_return outcome;
  }

  Task<Result<void>> drop_all_at(Clock::time_point time) {
    auto slept = co_await sleep_until(time);
    if (!slept) co_return slept;
    ledger_.note_drop();
    for (const Subscriber& subscriber : subscribers_) subscriber.drop();
    co_return {};
  }

  const Plan& plan_;
  Measurement& measurement_;
  Measurement warm_up_;
  Ledger ledger_;
  std::deque<Subscriber> subscribers_;
  std::deque<Publisher> publishers_;
};

}  // namespace

Task<Result<void>> drive_pub_sub(const Plan& plan, Measurement& measurement) {
  PubSubDriver driver(plan, measurement);
  co_return co_await with_attendants([&](Group& attendants) { return driver.run(attendants); });
}

}  // namespace netpark::cli
