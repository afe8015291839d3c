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
  return due - std::min(due, measurement.latencies.count());
}

std::string_view mode_name(const Plan& plan) {
  return mode_names.at(std::to_underlying(plan.mode));
}

void print_throughput(std::ostream& out, const Plan& plan, const Measurement& measurement) {
  const double rate = messages_per_second(measurement);
  const double megabytes = rate * static_cast<double>(plan.size) / 1e6;
  out << "throughput   " << format_count(static_cast<std::uint64_t>(std::llround(rate)))
      << " messages/s";
  const bool is_echo = plan.mode != Mode::fan_out && !plan.reply;
  if (plan.size > 0) {
    out << ", " << std::round(megabytes * 100) / 100 << (is_echo ? " MB/s each way" : " MB/s");
  }
  out << '\n';
}

void print_latencies(std::ostream& out, const Histogram& latencies) {
  std::string_view separator = "latency      ";
  for (const auto& [name, percent] : percentiles) {
    out << std::exchange(separator, ", ") << name << ' '
        << format_duration(latencies.percentile(percent));
  }
  out << '\n';
}

}  // namespace

void print_text(std::ostream& out, const Plan& plan, const Measurement& measurement) {
  out << "target       " << plan.target.name << " (" << mode_name(plan) << ")\n"
      << "connections  " << format_count(plan.connections) << '\n'
      << "time         " << format_duration(measurement.elapsed)
      << (measurement.interrupted ? " (interrupted)\n" : "\n");
  if (plan.mode == Mode::idle) return;

  const std::uint64_t messages = measurement.latencies.count();
  out << "messages     " << format_count(messages);
  if (plan.size > 0) out << " of " << format_count(plan.size) << " B";
  out << '\n';
  if (const std::uint64_t count = overdue(plan, measurement); count > 0) {
    out << "overdue      " << format_count(count) << " messages: the rate was not reached\n";
  }
  if (messages == 0) return;
  print_throughput(out, plan, measurement);
  print_latencies(out, measurement.latencies);
}

void print_json(std::ostream& out, const Plan& plan, const Measurement& measurement) {
  using Json = nlohmann::ordered_json;
  Json latencies;
  if (measurement.latencies.count() > 0) {
    for (const auto& [name, percent] : percentiles) {
      const auto latency = measurement.latencies.percentile(percent);
      latencies[name] = std::chrono::duration<double, std::micro>(latency).count();
    }
  }
  const Json report{{"target", plan.target.name},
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
                    {"latency_us", latencies}};
  out << report << '\n';
}

}  // namespace netpark::cli
