#include "payload.hpp"

#include <algorithm>
#include <random>

namespace netpark::cli {
namespace {

// A prime, so that a connection's messages start at every position before any of them recurs.
constexpr std::size_t usual_period = 65'521;
constexpr std::size_t other_period = 65'519;
constexpr std::size_t connection_stride = 40'499;
constexpr std::size_t longest_run = std::size_t{256} * 1024;

}  // namespace

Payload::Payload(std::size_t message_size)
    : period_(message_size % usual_period == 0 ? other_period : usual_period),
      bytes_(period_ + longest_run, '\0') {
  std::mt19937 random;  // A fixed seed, so that a failure repeats.
  for (std::size_t index = 0; index < bytes_.size(); ++index) {
    bytes_[index] = index < period_ ? static_cast<char>(random()) : bytes_[index - period_];
  }
}

std::uint64_t Payload::start_of(std::size_t connection) {
  return std::uint64_t{connection} * connection_stride;
}

std::string_view Payload::run_at(std::uint64_t position, std::uint64_t limit) const {
  return std::string_view(bytes_).substr(position % period_, limit);
}

std::optional<std::size_t> Payload::first_mismatch(std::uint64_t position,
                                                   std::string_view bytes) const {
  for (std::size_t checked = 0; checked < bytes.size();) {
    const std::string_view expected = run_at(position + checked, bytes.size() - checked);
    const std::string_view actual = bytes.substr(checked, expected.size());
    if (actual != expected) {
      const auto matching = std::ranges::mismatch(actual, expected).in1 - actual.begin();
      return checked + static_cast<std::size_t>(matching);
    }
    checked += expected.size();
  }
  return std::nullopt;
}

}  // namespace netpark::cli
