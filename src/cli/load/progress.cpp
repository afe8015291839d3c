#include "progress.hpp"

#include <chrono>
#include <condition_variable>
#include <iostream>
#include <mutex>
#include <stop_token>

#include "platform.hpp"
#include "quantities.hpp"

namespace netpark::cli {
namespace {

constexpr std::chrono::milliseconds repaint_interval{250};
constexpr std::string_view erase_line = "\r\x1b[K";

/// False if stopped first.
bool wait_for_next_repaint(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, repaint_interval, [] { return false; });
  return !stop.stop_requested();
}

void paint(const std::stop_token& stop, std::string_view stage, std::string_view unit,
           const Progress::Count& done) {
  const auto start = std::chrono::steady_clock::now();
  while (wait_for_next_repaint(stop)) {
    const auto elapsed = std::chrono::steady_clock::now() - start;
    std::cerr << erase_line << stage << ": " << elapsed / std::chrono::seconds(1) << " s, "
              << format_count(done()) << ' ' << unit;
  }
  std::cerr << erase_line;
}

}  // namespace

Progress::Progress(std::string_view stage, std::string_view unit, const Count& done) {
  if (errors_go_to_a_terminal()) painter_ = std::jthread(paint, stage, unit, done);
}

}  // namespace netpark::cli
