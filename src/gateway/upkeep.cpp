#include "gateway/upkeep.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string>
#include <utility>

#include <netpark/base/log.hpp>
#include <netpark/runtime/sleep.hpp>
#include <netpark/sync/ticker.hpp>

#include "gateway/heap.hpp"
#include "gateway/socket_memory.hpp"
#include "gateway/subscriber.hpp"

namespace netpark::gateway {
namespace {

bool is_behind(const Subscriber& subscriber) noexcept {
  return subscriber.conn().queued_bytes() != 0;
}

/// Resets those that are behind, and were on the last tour too, if that was the last second's. A
/// polite close would keep the memory.
Task<> shed_stalled(Roster& roster, bool is_repeat) {
  return roster.tour([is_repeat](std::span<Subscriber* const> subscribers) {
    for (Subscriber* subscriber : subscribers) {
      const bool was_behind = std::exchange(subscriber->was_behind, is_behind(*subscriber));
      if (!is_repeat || !was_behind || !subscriber->was_behind) continue;
      subscriber->dismiss(Dismissal::shed);
      subscriber->conn().abort();
    }
  });
}

bool is_kernel_short_of_memory() {
  const std::optional<SocketMemory> sockets = socket_memory();
  return sockets && sockets->used >= sockets->pressure;
}

}  // namespace

// A round has many phases, and each slice of the roster belongs to one, so that heartbeats are a
// trickle and never a burst. Phases with no slice are slept through, but only a few at a time,
// since they may have gained one.
Task<> send_heartbeats(Node& node) {
  constexpr std::size_t phases = 1000;
  // Near the golden section and prime to `phases`, so any number of slices is spread evenly.
  constexpr std::size_t stride = 617;
  constexpr std::size_t longest_sleep = 40;
  const Clock::duration phase_time = node.settings.heartbeat / static_cast<Clock::rep>(phases);
  Roster& roster = node.hub.roster();
  const Roster::Visit beat = [&node](auto subscribers) { node.hub.send_heartbeats(subscribers); };

  Clock::time_point due = Clock::now() + phase_time;
  for (std::size_t phase = 1;; phase = (phase + 1) % phases, due += phase_time) {
    const std::size_t first_slice = phase * stride % phases;
    if (first_slice >= roster.slices() && phase % longest_sleep != 0) continue;
    if (!co_await sleep_until(due)) co_return;
    for (std::size_t slice = first_slice; slice < roster.slices(); slice += phases) {
      roster.visit_slice(slice, beat);
    }
    // After a long stop, as of a laptop, the rounds that were missed are not made up for.
    due = std::max(due, Clock::now() - node.settings.heartbeat);
  }
}

Task<> keep_memory_in_bounds(Node& node) {
  bool is_short = false;
  for (Ticker ticker(std::chrono::seconds(1)); co_await ticker.tick();) {
    co_await node.hub.trim_history();
    if (node.memory.is_nearly_over()) trim_heap();
    const bool is_over = node.memory.is_over();
    const bool was_short = std::exchange(is_short, is_over || is_kernel_short_of_memory());
    if (!is_short) continue;
    node.log.warn(is_over ? "memory is past its limit: shedding history, and stalled subscribers"
                          : "the kernel is short of socket memory: shedding stalled subscribers");
    if (is_over) co_await node.hub.trim_history(node.hub.census().history_bytes / 2);
    co_await shed_stalled(node.hub.roster(), was_short);
  }
}

Task<> drain(Node& node) {
  constexpr std::chrono::milliseconds longest_gap{50};
  constexpr std::chrono::milliseconds pause{5};
  constexpr std::chrono::seconds time_for_the_last{2};
  Roster& roster = node.hub.roster();
  node.is_draining = true;
  roster.close();
  const auto total = static_cast<Clock::rep>(roster.size());
  log(LogLevel::info, "draining " + std::to_string(total) + " subscribers");

  const Clock::duration gap =
      std::min<Clock::duration>(node.settings.drain / std::max<Clock::rep>(total, 1), longest_gap);
  Clock::time_point due = Clock::now();
  for (std::size_t slice = 0; slice < roster.slices();) {
    const Clock::time_point now = Clock::now();
    roster.visit_slice(slice, [&](std::span<Subscriber* const> subscribers) {
      for (Subscriber* subscriber : subscribers) {
        if (due <= now && subscriber->dismiss(Dismissal::draining)) due += gap;
      }
    });
    if (due <= now) {
      ++slice;
    } else {
      (void)co_await sleep(pause);
    }
  }
  const Deadline limit = time_for_the_last;
  while (roster.size() != 0 && !limit.has_passed()) (void)co_await sleep(pause);
  // Or each would get the seconds of a polite close on top, and hold up the exit.
  co_await roster.tour([](std::span<Subscriber* const> subscribers) {
    for (const Subscriber* subscriber : subscribers) {
      if (is_behind(*subscriber)) subscriber->conn().abort();
    }
  });
}

}  // namespace netpark::gateway
