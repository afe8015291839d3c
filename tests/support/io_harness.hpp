#pragma once

// For tests of connections. A test's body stays on the main thread, where it can assert, and hands
// each operation to a runtime.

#include <chrono>
#include <cstddef>
#include <functional>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <netpark/base/error.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/net/listener.hpp>
#include <netpark/runtime/runtime.hpp>
#include <netpark/runtime/wait.hpp>

#include "support/eventually.hpp"

namespace netpark::test {

/// Keeps a connection's capacity small, so that `flood_size` is sure to make a write wait.
inline constexpr SocketOptions fixed_buffers{.receive_buffer = 128 << 10, .send_buffer = 128 << 10};
inline constexpr std::size_t flood_size = std::size_t{2} << 20;

inline constexpr Delimited line_frames("\n");
inline const std::error_code no_error;

template <class T>
std::error_code cause_of(const Result<T>& result) {
  return result ? no_error : result.error().code();
}

/// The value, or else an exception that fails the test.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message());
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// The bytes that were read, or the error's message.
std::string text_of(const Result<Buffer>& chunk);

/// Seeded bytes, in which a lost, repeated or misplaced run shows.
std::string noise(std::size_t size, unsigned seed = 1);

using testing_runtime::eventually;

/// Everything up to the end of the stream. They throw on any other error.
Task<std::string> read_to_end(Conn conn);
Task<std::string> read_exactly(Conn conn, std::size_t size);
/// Until the end of the stream, or an error.
Task<> echo(Conn conn);
/// Sends `rounds` messages of `size` bytes, one at a time, and counts those that come back intact.
Task<int> ping(Conn conn, int rounds, std::size_t size);

struct ConnPair {
  Conn near;
  Conn far;
};

/// `near` has dialled, and `far` was accepted.
Task<ConnPair> connect_to(Listener listener, SocketOptions options = fixed_buffers);
Task<ConnPair> tcp_pair(std::string_view address = "127.0.0.1:0");

class IoRuntime : public Runtime {
 public:
  using Runtime::Runtime;

  /// Runs `work` as a task, and gives its value.
  template <class Work>
  auto await(Work&& work) {
    return netpark::wait(go(std::forward<Work>(work)));
  }

  /// Starts `work` as a task, and returns once that is waiting. Throws if it ends instead.
  template <class Work>
  auto park(Work&& work, std::source_location site = std::source_location::current()) {
    const std::size_t before = count_waiting(site);
    auto job = go(std::forward<Work>(work), site);
    if (!eventually([&] { return job.done() || count_waiting(site) > before; }) || job.done()) {
      throw std::runtime_error("the task of line " + std::to_string(site.line()) + " did not wait");
    }
    return job;
  }

 private:
  static std::size_t count_waiting(std::source_location started_at);
};

}  // namespace netpark::test
