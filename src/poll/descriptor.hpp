#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <utility>

#include <netpark/base/detail/spin_lock.hpp>
#include <netpark/poll/detail/operation.hpp>
#include <netpark/poll/poller.hpp>

#include "poll/read_size.hpp"
#include "sys/foreign.hpp"
#include "sys/socket.hpp"

namespace netpark::poll {

class Driver;
class Requests;

/// A driver's record of one socket. Its owner runs at most one operation in each direction, and
/// detaches it before closing the handle.
struct Descriptor {
  explicit Descriptor(sys::OwnedHandle socket) noexcept : handle(std::move(socket)) {}

  [[nodiscard]] bool is_socket() const noexcept { return kind == sys::FileKind::socket; }

  // Written under `lock`.
  std::atomic<Driver*> driver{nullptr};
  std::array<Operation*, 2> parked{};
#ifdef _WIN32
  Requests* requests = nullptr;  // From its first `attach` until its `detach`.
#else
  std::uint32_t slot = 0;        // In the driver's table.
  std::uint32_t generation = 0;  // Tells its events from those of the slot's earlier tenants.
  Poller::Interest watched = Poller::Interest::none;
  /// The poller has reported a hang-up, an error or urgent data. A short read then no longer
  /// proves that the socket is drained.
  bool irregular = false;
  /// Another descriptor may keep its file open, so that closing this one would not end its watch.
  bool is_shared = false;
#endif
  detail::SpinLock lock;

  /// Whether a call may succeed. An event sets it under `lock`. An operation clears it before its
  /// call, so that an event which arrives during the call is not lost.
  std::array<std::atomic<bool>, 2> ready{false, true};

  ReadSize read_size;  // The inbound operation's.
  sys::FileKind kind = sys::FileKind::socket;
  sys::OwnedHandle handle;
};

static_assert(sizeof(Descriptor) <= 48, "there is one for each connection");

}  // namespace netpark::poll
