// Does COUNT operations of one microbenchmark and prints the nanoseconds that they took:
// netpark-micro NAME COUNT

#include <chrono>
#include <cstdint>
#include <exception>
#include <iostream>
#include <map>
#include <string>
#include <string_view>

#include "micro.hpp"

namespace {

namespace np = netpark;

using Benchmark = np::Task<> (*)(std::int64_t count);

np::Task<std::chrono::nanoseconds> measure(Benchmark benchmark, std::int64_t count) {
  const auto start = np::Clock::now();
  co_await benchmark(count);
  co_return np::Clock::now() - start;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string_view, Benchmark> benchmarks{
      {"spawn", micro::spawn},         {"spawn-batch", micro::spawn_batch},
      {"fork-join", micro::fork_join}, {"sleepers", micro::sleepers},
      {"deadline", micro::deadline},   {"rendezvous", micro::rendezvous},
      {"senders", micro::senders},     {"select", micro::select_on_four},
      {"mutex", micro::mutex},
  };
  micro::require(argc == 3 && benchmarks.contains(argv[1]), "usage: netpark-micro NAME COUNT");
  const std::int64_t count = std::stoll(argv[2]);
  micro::require(count > 0, "COUNT is a positive number");
  std::cout << np::run(measure(benchmarks.at(argv[1]), count)).count() << '\n';
} catch (const std::exception& error) {
  std::cerr << "failed: " << error.what() << '\n';
  return 1;
}
