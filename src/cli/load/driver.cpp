#include "driver.hpp"

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "checkpoint.hpp"
#include "datagram_client.hpp"
#include "dial.hpp"
#include "progress.hpp"
#include "pub_sub.hpp"
#include "schedule.hpp"
#include "script.hpp"
#include "stream_client.hpp"
#include "traffic.hpp"

namespace netpark::cli {
namespace {

std::unique_ptr<Client> make_client(const Plan& plan, const Script& script, FirstFault& fault,
                                    std::size_t number) {
  if (plan.target.protocol == Protocol::datagram) {
    return std::make_unique<DatagramClient>(plan, script, fault, number);
  }
  return std::make_unique<StreamClient>(plan, script, fault, number);
}

/// Owns the clients, and takes all of them through each stage together.
class Driver {
 public:
  Driver(const Plan& plan, FirstFault& fault) : plan_(plan), script_(Script::of(plan)) {
    clients_.reserve(plan.connections);
    for (std::size_t number = 0; number < plan.connections; ++number) {
      clients_.push_back(make_client(plan_, script_, fault, number));
    }
  }

  /// The exchange shows that the server has accepted a connection, and not only its kernel. In a
  /// room, it would reach the other members.
  Task<Result<void>> connect() {
    return connect_all(plan_, [this](std::size_t number) {
      Client& client = *clients_[number];
      return plan_.mode == Mode::fan_out ? client.connect() : connect_and_exchange(client);
    });
  }

  Task<Result<void>> apply_load(std::string_view stage, Clock::duration duration,
                                Measurement& measurement) {
    const Clock::time_point start = Clock::now();
    const Clock::time_point end = start + duration;
    Histogram& latencies = measurement.latencies;
    const Progress progress(stage, "messages", [&latencies] { return latencies.count(); });
    const auto start_all = [&](Group& group) {
      for (std::size_t number = 0; number < clients_.size(); ++number) {
        group.go(traffic(number, start, end, latencies));
      }
    };
    auto work = plan_.mode == Mode::fan_out ? fan_out(clients_, plan_.in_flight, end, latencies)
                                            : with_group(start_all);
    auto outcome = co_await work;
    // At a fixed rate the last reply can come early, and the rate is over the whole time.
    if (outcome) outcome = co_await sleep_until(end);
    measurement.elapsed = Clock::now() - start;
    co_return outcome;
  }

 private:
  Task<Result<void>> traffic(std::size_t number, Clock::time_point start, Clock::time_point end,
                             Histogram& latencies) {
    Client& client = *clients_[number];
    if (plan_.mode == Mode::idle) return client.stay_idle(end);
    const Schedule schedule(plan_, number, start, end);
    if (plan_.mode == Mode::churn) return churn(client, schedule, latencies);
    return keep_busy(client, schedule, plan_, latencies);
  }

  const Plan& plan_;
  Script script_;
  std::vector<std::unique_ptr<Client>> clients_;
};

}  // namespace

Task<Result<void>> drive(const Plan& plan, Measurement& measurement) {
  if (plan.mode == Mode::pub_sub) co_return co_await drive_pub_sub(plan, measurement);
  Driver driver(plan, measurement.fault);
  if (plan.mode != Mode::churn) {
    auto connected = co_await driver.connect();
    if (!connected) co_return connected;
  }
  if (plan.warmup.count() > 0) {
    Measurement discarded;
    auto warmed_up = co_await driver.apply_load("warming up", plan.warmup, discarded);
    if (!warmed_up) co_return warmed_up;
  }
  if (plan.checkpoints) stop_at_checkpoint();
  auto measured = co_await driver.apply_load("measuring", plan.duration, measurement);
  if (measured && plan.checkpoints) stop_at_checkpoint();
  co_return measured;
}

}  // namespace netpark::cli
