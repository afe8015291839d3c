#include "poll/completion_port_windows.hpp"

#include <limits>

#include "poll/back_ends.hpp"

namespace netpark::poll {
namespace {

using namespace std::chrono_literals;

/// How late the port's own time limit may be.
constexpr auto system_tick = 16ms;

/// Posting fails only while the kernel is out of memory, and a lost packet would hang a task.
void post_packet(HANDLE port, OVERLAPPED& packet) noexcept {
  while (::PostQueuedCompletionStatus(port, 0, 0, &packet) == FALSE) ::Sleep(1);
}

}  // namespace

Relay::Relay(OVERLAPPED& packet)
    : packet_(packet), wait_(::CreateThreadpoolWait(&post, this, nullptr)) {
  if (wait_ == nullptr) sys::throw_last_error("CreateThreadpoolWait");
}

Relay::~Relay() {
  ::SetThreadpoolWait(wait_, nullptr, nullptr);
  ::WaitForThreadpoolWaitCallbacks(wait_, TRUE);
  ::CloseThreadpoolWait(wait_);
}

void Relay::arm(HANDLE object, HANDLE port) noexcept {
  port_ = port;
  ::SetThreadpoolWait(wait_, object, nullptr);
}

void Relay::post(PTP_CALLBACK_INSTANCE /*instance*/, void* relay, PTP_WAIT /*wait*/,
                 TP_WAIT_RESULT /*result*/) noexcept {
  const Relay& self = *static_cast<Relay*>(relay);
  post_packet(self.port_, self.packet_);
}

// The system counts a thread that has taken a packet as running until it blocks, and holds back
// others beyond the port's limit. With any limit, a stuck task would keep its stand-in waiting.
CompletionPort::CompletionPort()
    : port_(sys::own_or_throw(::CreateIoCompletionPort(INVALID_HANDLE_VALUE, nullptr, 0,
                                                       std::numeric_limits<int>::max()),
                              "CreateIoCompletionPort")) {}

DWORD CompletionPort::prepare_to_wait(Timeout timeout) noexcept {
  if (!timeout) return INFINITE;
  // A long wait ends early, and leaves the timer only the last of it.
  if (*timeout > 2 * system_tick)
    return static_cast<DWORD>(to_milliseconds(*timeout - system_tick));

  if (const TimePoint due = TimePoint::clock::now() + *timeout;
      *timeout > 0ns && due < timer_due_) {
    timer_.set(*timeout);
    if (timer_due_ == TimePoint::max()) timer_relay_.arm(timer_.get(), get());
    timer_due_ = due;
  }
  return static_cast<DWORD>(to_milliseconds(timeout));
}

std::span<OVERLAPPED* const> CompletionPort::wait(Timeout timeout) {
  std::array<OVERLAPPED_ENTRY, batch_size> entries;
  ULONG taken = 0;
  if (::GetQueuedCompletionStatusEx(get(), entries.data(), batch_size, &taken,
                                    prepare_to_wait(timeout), FALSE) == FALSE) {
    if (::GetLastError() != WAIT_TIMEOUT) sys::throw_last_error("GetQueuedCompletionStatusEx");
    return {};
  }
  std::size_t count = 0;
  for (const OVERLAPPED_ENTRY& entry : std::span(entries).first(taken)) {
    if (entry.lpOverlapped == &wake_packet_) {
      is_woken_.exchange(false);  // Acquires what came before each `wake` that posted nothing.
    } else if (entry.lpOverlapped == &timer_packet_) {
      timer_due_ = TimePoint::max();
    } else {
      packets_[count++] = entry.lpOverlapped;
    }
  }
  return std::span(packets_).first(count);
}

void CompletionPort::wake() noexcept {
  if (!is_woken_.exchange(true)) post_packet(get(), wake_packet_);
}

}  // namespace netpark::poll
