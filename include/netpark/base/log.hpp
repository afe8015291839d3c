#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace netpark {

enum class LogLevel : std::uint8_t { info, warning, error };

/// Receives one line, without its line break. It may be called on any thread, on several at once,
/// and must not throw.
using LogSink = std::function<void(LogLevel level, std::string_view line)>;

/// Replaces the sink and returns the one before. An empty sink, the default, is standard error.
LogSink set_log_sink(LogSink sink);

/// Sends `message` to the sink, with its control characters escaped.
void log(LogLevel level, std::string_view message);

}  // namespace netpark
