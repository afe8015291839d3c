#include "net/linger.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <exception>
#include <utility>

#include <netpark/io/conn.hpp>
#include <netpark/runtime/cancellation.hpp>
#include <netpark/runtime/job.hpp>

#include "net/socket_stream.hpp"

namespace netpark::detail {
namespace {

using namespace std::chrono_literals;

constexpr auto time_limit = 5s;
constexpr auto time_limit_at_shutdown = 500ms;
constexpr auto longest_pause = 100ms;
/// Once our output has arrived, a peer that goes on sending gets its reset after this much.
constexpr std::size_t input_limit = std::size_t{1} << 20;

/// Fails only if it is cancelled.
Task<Result<void>> discard_input_until_delivered(Conn conn) {
  const auto socket = static_cast<sys::Handle>(conn.native_handle());
  std::size_t discarded = 0;
  // No event tells of an acknowledgement, so it looks at growing intervals.
  for (auto pause = 1ms;; pause = std::min(pause * 2, longest_pause)) {
    conn.set_read_deadline(pause);
    const Result<Buffer> chunk = co_await conn.read();
    if (Result<void> allowed = check_cancellation(); !allowed) co_return allowed;
    if (!chunk && chunk.error() != Errc::timeout) co_return {};
    discarded += chunk ? chunk->size() : 0;
    const bool input_is_settled = discarded > input_limit || sys::unread_bytes(socket) == 0;
    if (input_is_settled && sys::unacknowledged_bytes(socket) <= 1) co_return {};  // FIN counts.
  }
}

Task<> linger(Conn conn) {
  const Result<void> delivered =
      co_await with_timeout(time_limit, discard_input_until_delivered(conn));
  if (!delivered && delivered.error() == Errc::cancelled) {
    (void)co_await shielded(time_limit_at_shutdown, discard_input_until_delivered(conn));
  }
}

}  // namespace

void discard_unread_input(sys::Handle socket) noexcept {
  std::array<std::byte, std::size_t{16} * 1024> scrap;
  for (std::size_t left = sys::unread_bytes(socket); left != 0;) {
    const std::size_t count = sys::receive(socket, scrap).value_or(0);
    if (count == 0) return;
    left -= std::min(count, left);
  }
}

void close_without_loss(sys::OwnedHandle socket) noexcept {
  if (sys::unacknowledged_bytes(socket.get()) == 0 && sys::unread_bytes(socket.get()) == 0) return;
  if (!sys::shut_down_sending(socket.get())) return;
  // The task may never run: outside any runtime, nothing joins it before the process exits.
  discard_unread_input(socket.get());
  try {
    Conn conn(EndpointHandle(new SocketStream(std::move(socket), {})));
    start_job(linger(std::move(conn)), {});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it has closed plainly.
  }
}

}  // namespace netpark::detail
