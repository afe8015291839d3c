#pragma once

// What the kernel is asked on behalf of one socket, and how its answers reach the driver.
//
// A socket is tied to its first port for good, but it may outlive that port's runtime, or come from
// a program that has tied it to its own. The requests of such a socket name an event instead, whose
// lowest bit tells the kernel to leave the port out, and a `Relay` posts their packets.
//
// The kernel cancels a request with an event when the thread that made it exits. So a cancellation
// is never an outcome: the operation that still waits makes another request.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include <netpark/base/detail/intrusive_list.hpp>
#include <netpark/base/detail/pool.hpp>
#include <netpark/poll/detail/operation.hpp>

#include "poll/completion_port_windows.hpp"
#include "poll/descriptor.hpp"
#include "sys/windows.hpp"

namespace netpark::poll {

/// The one request of a direction.
struct Request : OVERLAPPED {
  enum class For : std::uint8_t { nothing, input, incoming_connection, outgoing_connection, room };

  struct Signal {
    explicit Signal(Request& request);

    sys::KernelObject event;
    Relay relay;
  };

  Request(Requests& of, Direction which) noexcept : OVERLAPPED{}, owner(&of), direction(which) {}

  Requests* owner;
  std::unique_ptr<Signal> signal;  // Made when it is first needed.
  /// What the last one found, if no plain call could, until an operation takes it.
  std::optional<std::errc> outcome;
  Direction direction;
  For in_flight = For::nothing;  // Until its packet has been taken.
};

/// Guarded by its descriptor's lock, and after `let_go` by its driver's.
class Requests : public detail::ListNode<Requests>, public detail::pool::Allocated {
 public:
  explicit Requests(Descriptor& descriptor) noexcept;
  Requests(const Requests&) = delete;
  Requests& operator=(const Requests&) = delete;
  ~Requests();

  /// Null after `let_go`.
  [[nodiscard]] Descriptor* descriptor() const noexcept { return descriptor_; }
  [[nodiscard]] bool any_in_flight() const noexcept;

  /// None is in flight.
  void report_to(const CompletionPort& port) noexcept;
  /// Asks for what `operation` waits for, unless its direction has a request in flight. When there
  /// is an answer, now or in `conclude`, the descriptor is ready in that direction.
  void make(const Operation& operation) noexcept;
  /// Its packet has arrived.
  void conclude(Request& request) noexcept;
  /// What stands in for the operation's plain call, if anything does.
  std::optional<sys::Outcome<std::size_t>> take_outcome(Operation& operation) noexcept;

  /// Makes the packet of a request in flight come soon.
  void cancel(Direction direction) noexcept;
  /// Cancels both, and never touches the descriptor or its socket again.
  void let_go() noexcept;

 private:
  struct Incoming;

  [[nodiscard]] sys::Handle socket() const noexcept { return descriptor_->handle.get(); }
  [[nodiscard]] Request::For need_of(const Operation& operation) const noexcept;
  /// These give no error for success, and `operation_in_progress` if a packet will follow.
  std::errc start(Request& request, Request::For need, const Operation& operation);
  std::errc receive_nothing(Request& request) noexcept;
  std::errc accept(Request& request);
  std::errc connect(Request& request, const Address& address) noexcept;
  std::errc wait_for_room(Request& request) noexcept;
  void record(Request& request, Request::For need, std::errc error) noexcept;
  std::errc finish_accept() noexcept;

  Descriptor* descriptor_;
  HANDLE port_ = nullptr;
  std::array<Request, 2> requests_{Request(*this, inbound), Request(*this, outbound)};
  std::unique_ptr<Incoming> incoming_;  // A listener's.
  int family_ = AF_UNSPEC;
  bool is_stream_ = true;
  bool can_skip_packets_ = false;  // Whether a request that succeeds at once can do without one.
  bool is_tied_ = false;           // To `port_`.
  bool watches_room_ = false;
};

}  // namespace netpark::poll
