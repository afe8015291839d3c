#include "report.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <ostream>
#include <string_view>
#include <utility>

#include <nlohmann/json.hpp>

#include "quantities.hpp"
#include "schedule.hpp"

namespace netpark::cli {
namespace {

using Json = nlohmann::ordered_json;

struct Percentile {
  const char* name;
  double percent;
};

constexpr auto percentiles = std::to_array<Percentile>(
    {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"p99.9", 99.9}, {"max", 100}});

double seconds(const Measurement& measurement) {
  return std::chrono::duration<double>(measurement.elapsed).count();
}

double messages_per_second(const Measurement& measurement) {
  const auto messages = static_cast<double>(measurement.latencies.count());
  return messages == 0 ? 0 : messages / seconds(measurement);
}

/// Messages that a fixed rate called for, and that the percentiles therefore miss.
std::uint64_t overdue(const Plan& plan, const Measurement& measurement) {
  const std::uint64_t due = Schedule::total_due(plan, std::min(measurement.elapsed, plan.duration));
  const std::uint64_t done =
      plan.mode == Mode::pub_sub ? measurement.published.load() : measurement.latencies.count();
  return due - std::min(due, done);
}

std::string_view mode_name(const Plan& plan) {
  return mode_names.at(std::to_underlying(plan.mode));
}

void print_throughput(std::ostream& out, const Plan& plan, const Measurement& measurement) {
  const double rate = messages_per_second(measurement);
  const double megabytes = rate * static_cast<double>(plan.size) / 1e6;
  out << "throughput   " << format_count(static_cast<std::uint64_t>(std::llround(rate)))
      << " messages/s";
  const bool is_echo = plan.mode != Mode::fan_out && plan.mode != Mode::pub_sub && !plan.reply;
  if (plan.size > 0) {
    out << ", " << std::round(megabytes * 100) / 100 << (is_echo ? " MB/s each way" : " MB/s");
  }
  out << '\n';
}

void print_latencies(std::ostream& out, std::string_view heading, const Histogram& latencies) {
  std::string_view separator = heading;
  for (const auto& [name, percent] : percentiles) {
    out << std::exchange(separator, ", ") << name << ' '
        << format_duration(latencies.percentile(percent));
  }
  out << '\n';
}

void print_pub_sub(std::ostream& out, const Plan& plan, const Measurement& measurement) {
  out << "topics       " << format_count(plan.pub_sub.topics) << '\n'
      << "published    " << format_count(measurement.published) << '\n';
  if (measurement.returns.count() == 0) return;
  out << "resumed      " << format_count(measurement.returns.count()) << " subscribers, with "
      << format_count(measurement.missed_while_away) << " messages to catch up on\n";
  print_latencies(out, "back within  ", measurement.returns);
}

double in_microseconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

Json percentiles_in_json(const Histogram& times) {
  Json json;
  if (times.count() == 0) return json;
  for (const auto& [name, percent] : percentiles) {
    json[name] = in_microseconds(times.percentile(percent));
  }
  return json;
}

Json pub_sub_in_json(const Plan& plan, const Measurement& measurement) {
  Json histogram = Json::array();
  for (const auto& [largest, count] : measurement.latencies.buckets()) {
    histogram.push_back({in_microseconds(largest), count});
  }
  return {{"topics", plan.pub_sub.topics},
          {"published", measurement.published.load()},
          {"resumed", measurement.returns.count()},
          {"missed_while_away", measurement.missed_while_away.load()},
          {"back_us", percentiles_in_json(measurement.returns)},
          {"histogram_us", histogram}};
}

}  // namespace

void print_text(std::ostream& out, const Plan& plan, const Measurement& measurement) {
  out << "target       " << plan.target.name << " (" << mode_name(plan) << ")\n"
      << "connections  " << format_count(plan.connections) << '\n'
      << "time         " << format_duration(measurement.elapsed)
      << (measurement.interrupted ? " (interrupted)\n" : "\n");
  if (plan.mode == Mode::idle) return;
  if (plan.mode == Mode::pub_sub) print_pub_sub(out, plan, measurement);

  const std::uint64_t messages = measurement.latencies.count();
  out << "messages     " << format_count(messages);
  if (plan.size > 0) out << " of " << format_count(plan.size) << " B";
  out << '\n';
  if (const std::uint64_t count = overdue(plan, measurement); count > 0) {
    out << "overdue      " << format_count(count) << " messages: the rate was not reached\n";
  }
  if (messages == 0) return;
  print_throughput(out, plan, measurement);
  print_latencies(out, "latency      ", measurement.latencies);
}

void print_json(std::ostream& out, const Plan& plan, const Measurement& measurement) {
  Json report{{"target", plan.target.name},
              {"mode", mode_name(plan)},
              {"connections", plan.connections},
              {"size", plan.size},
              {"in_flight", plan.in_flight},
              {"rate", plan.rate == 0 ? Json() : Json(plan.rate)},
              {"interrupted", measurement.interrupted},
              {"seconds", seconds(measurement)},
              {"messages", measurement.latencies.count()},
              {"overdue", overdue(plan, measurement)},
              {"messages_per_second", messages_per_second(measurement)},
              {"latency_us", percentiles_in_json(measurement.latencies)}};
  if (plan.mode == Mode::pub_sub) report.update(pub_sub_in_json(plan, measurement));
  // The path of a Unix socket need not be UTF-8.
  out << report.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace netpark::cli
