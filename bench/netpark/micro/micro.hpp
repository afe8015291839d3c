#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <netpark/netpark.hpp>

// Each benchmark does the same operations as its twin in peers/go, and checks their results.
// A file keeps its benchmarks in a namespace of its own, and ends with a `Registration`.

namespace micro {

namespace np = netpark;

inline void require(bool condition, const char* what) {
  if (!condition) throw std::runtime_error(what);
}

/// Gives the value of a result, or ends the benchmark with its error.
template <class T>
T must(np::Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message());
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// Awaits `make(index)` for each index below `count`, all at once.
template <class Make>
np::Task<> side_by_side(std::size_t count, Make make) {
  must(co_await np::with_group([&](np::Group& group) {
    for (std::size_t index = 0; index < count; ++index) group.go(make(index));
  }));
}

/// Runs xorshift, which never turns a non-zero state into zero. A step takes about 1.4 ns.
inline std::uint64_t compute(std::uint64_t state, std::size_t steps) {
  for (std::size_t step = 0; step < steps; ++step) {
    state ^= state << 13U;
    state ^= state >> 7U;
    state ^= state << 17U;
  }
  return state;
}

/// What a benchmark is asked to do, and its clock.
class Run {
 public:
  using Arguments = std::map<std::string, std::string>;

  Run(std::int64_t operations, Arguments arguments)
      : count(operations), arguments_(std::move(arguments)) {}

  const std::int64_t count;

  /// The value of the command line's NAME=VALUE. It throws if there is none.
  [[nodiscard]] const std::string& text(const std::string& name) const;
  [[nodiscard]] std::size_t number(const std::string& name) const {
    return std::stoull(text(name));
  }

  /// The clock covers the whole benchmark, unless these leave out its set-up or its clean-up.
  void start_clock() { start_ = Clock::now(); }
  void stop_clock() { stop_ = stop_.value_or(Clock::now()); }

  [[nodiscard]] std::chrono::nanoseconds elapsed() const { return stop_.value_or(start_) - start_; }

 private:
  using Clock = std::chrono::steady_clock;

  Arguments arguments_;
  Clock::time_point start_;
  std::optional<Clock::time_point> stop_;
};

using Benchmark = np::Task<> (*)(Run& run);

/// Makes benchmarks known to the command line.
struct Registration {
  Registration(std::initializer_list<std::pair<const std::string_view, Benchmark>> named);
};

}  // namespace micro
