// Does COUNT operations of one microbenchmark, and prints the nanoseconds that they took and the
// bytes by which they raised the peak of resident memory:
// netpark-micro NAME COUNT [ARGUMENT=VALUE...]
// The argument `workers` sets the runtime's number of workers.

#include <cstddef>
#include <cstdint>
#include <exception>
#include <fstream>
#include <iostream>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "micro.hpp"

namespace micro {
namespace {

std::map<std::string_view, Benchmark>& benchmarks() {
  static std::map<std::string_view, Benchmark> known;
  return known;
}

Run::Arguments parse_arguments(std::span<char*> words) {
  Run::Arguments arguments;
  for (const std::string word : words) {
    const std::size_t equals = word.find('=');
    require(equals != std::string::npos, "an argument is NAME=VALUE");
    arguments[word.substr(0, equals)] = word.substr(equals + 1);
  }
  return arguments;
}

std::int64_t peak_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  std::int64_t kibibytes = 0;
  require(static_cast<bool>(status >> kibibytes), "the system gives the peak of memory");
  return 1024 * kibibytes;
}

np::Task<> measure(Benchmark benchmark, Run& run) {
  run.start_clock();
  co_await benchmark(run);
  run.stop_clock();
}

void run_command(std::span<char*> words) {
  require(words.size() >= 3 && benchmarks().contains(words[1]),
          "usage: netpark-micro NAME COUNT [ARGUMENT=VALUE...]");
  const Run::Arguments arguments = parse_arguments(words.subspan(3));
  Run run(std::stoll(words[2]), arguments);
  require(run.count > 0, "COUNT is a positive number");

  np::RuntimeOptions options;
  if (arguments.contains("workers")) options.workers = run.number("workers");
  (void)np::raise_open_file_limit();  // If that is refused, the present limit still serves.
  const std::int64_t peak_before = peak_bytes();
  np::run(measure(benchmarks().at(words[1]), run), options);
  std::cout << run.elapsed().count() << ' ' << peak_bytes() - peak_before << '\n';
}

}  // namespace

const std::string& Run::text(const std::string& name) const {
  const auto argument = arguments_.find(name);
  if (argument == arguments_.end()) throw std::runtime_error("give " + name + "=VALUE");
  return argument->second;
}

Registration::Registration(
    std::initializer_list<std::pair<const std::string_view, Benchmark>> named) {
  benchmarks().insert(named);
}

}  // namespace micro

int main(int argc, char** argv) try {
  micro::run_command({argv, static_cast<std::size_t>(argc)});
} catch (const std::exception& error) {
  std::cerr << "failed: " << error.what() << '\n';
  return 1;
}
