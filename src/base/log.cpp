#include <netpark/base/log.hpp>

#include <array>
#include <cstdio>
#include <mutex>
#include <string>
#include <utility>

#include "base/immortal.hpp"
#include "base/text.hpp"

namespace netpark {
namespace {

struct SharedSink {
  std::mutex mutex;
  LogSink sink;
};

LogSink current_sink() {
  auto& shared = detail::immortal<SharedSink>();
  const std::scoped_lock lock(shared.mutex);
  return shared.sink;
}

}  // namespace

LogSink set_log_sink(LogSink sink) {
  auto& shared = detail::immortal<SharedSink>();
  const std::scoped_lock lock(shared.mutex);
  return std::exchange(shared.sink, std::move(sink));
}

void log(LogLevel level, std::string_view message) {
  const std::string line = detail::escape_controls(message);
  if (const LogSink sink = current_sink()) {
    sink(level, line);
    return;
  }
  constexpr std::array names = {"info", "warning", "error"};
  std::fprintf(stderr, "netpark: %s: %s\n", names.at(std::to_underlying(level)), line.c_str());
}

}  // namespace netpark
