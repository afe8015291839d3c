#include "http/departure_watch.hpp"

#include <exception>
#include <utility>

#include <netpark/runtime/sleep.hpp>
#include <netpark/tls.hpp>

#include "http/patience.hpp"

namespace netpark::http {

void DepartureWatch::meet_condition() noexcept {
  // Relaxed: the handler's task joins any other that reads the body before it looks at `job_`.
  if (conditions_met_.fetch_add(1, std::memory_order_relaxed) != one_met) return;
  try {
    job_ = go(watch());
  } catch (const std::exception&) {
    conditions_met_.store(over, std::memory_order_relaxed);  // The handler goes on unwatched.
  }
}

Task<> DepartureWatch::join() {
  job_.cancel();
  co_await job_;
}

Task<> DepartureWatch::watch() {
  // The start of another request hides what follows it, and ends the watch.
  const Result<void> readable = co_await conn_.readable();
  if (readable || readable.error() == Errc::cancelled) co_return;
  if (readable.error() == Errc::eof || readable.error() == tls::Errc::truncated) {
    netpark::detail::Stream& stream = *netpark::detail::stream_of(conn_);
    for (std::uint32_t progress = stream.progress();;) {
      if (!co_await sleep(deadline_after(after_half_close_))) co_return;
      const std::uint32_t before = std::exchange(progress, stream.progress());
      if (progress == before) break;
    }
  }
  netpark::detail::cancel_task(task_, Errc::cancelled);
}

}  // namespace netpark::http
