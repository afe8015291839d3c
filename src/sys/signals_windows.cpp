// The console's events, as signals: Ctrl+C is SIGINT, Ctrl+Break is SIGBREAK, and a closed window
// or a shutdown is SIGTERM. What the program itself raises arrives too.

#include <array>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>

#include "base/immortal.hpp"
#include "sys/signals.hpp"
#include "sys/windows.hpp"

namespace netpark::sys {
namespace {

using Handler = void (*)(int);

/// Each event has a thread of its own here, and interrupts nothing, so a handler may take a lock.
struct Arrivals {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<int> signals;
};

std::array<std::atomic<bool>, NSIG> caught;
std::array<Handler, NSIG> replaced;

std::size_t index_of(int signal) { return static_cast<std::size_t>(signal); }

void report(int signal) {
  auto& arrivals = detail::immortal<Arrivals>();
  const std::scoped_lock lock(arrivals.mutex);
  arrivals.signals.push_back(signal);
  arrivals.changed.notify_one();
}

void on_raise(int signal) {
  // The C library has just put the default back.
  if (caught[index_of(signal)]) std::signal(signal, on_raise);
  report(signal);
}

BOOL WINAPI on_console_event(DWORD event) {
  if (event == CTRL_LOGOFF_EVENT) return FALSE;  // Only services get it, and for any user.
  const bool is_last = event == CTRL_CLOSE_EVENT || event == CTRL_SHUTDOWN_EVENT;
  const int key = event == CTRL_C_EVENT ? SIGINT : SIGBREAK;
  const int signal = is_last ? SIGTERM : key;
  if (!caught[index_of(signal)]) return FALSE;
  report(signal);
  // The process ends when this returns, or after a few seconds. It gets those to end by itself.
  if (is_last) ::Sleep(INFINITE);
  return TRUE;
}

}  // namespace

Outcome<void> catch_signal(int signal) {
  if (signal != SIGINT && signal != SIGTERM && signal != SIGBREAK) {
    return std::unexpected(std::errc::invalid_argument);
  }
  // It is never taken off: that needs a lock which the system holds while a handler runs.
  static bool has_handler = false;
  if (!has_handler && ::SetConsoleCtrlHandler(on_console_event, TRUE) == FALSE) return last_error();
  has_handler = true;
  caught[index_of(signal)] = true;
  replaced[index_of(signal)] = std::signal(signal, on_raise);
  return {};
}

void restore_signal(int signal) {
  caught[index_of(signal)] = false;
  std::signal(signal, replaced[index_of(signal)]);
}

int next_signal() {
  auto& arrivals = detail::immortal<Arrivals>();
  std::unique_lock lock(arrivals.mutex);
  arrivals.changed.wait(lock, [&arrivals] { return !arrivals.signals.empty(); });
  const int signal = arrivals.signals.front();
  arrivals.signals.pop_front();
  return signal;
}

}  // namespace netpark::sys
