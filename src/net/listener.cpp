#include <netpark/net/listener.hpp>

#include <chrono>
#include <exception>
#include <new>

#include <netpark/base/log.hpp>
#include <netpark/runtime/job.hpp>

#include "base/rate_limit.hpp"
#include "io/endpoint.hpp"
#include "io/socket_options.hpp"
#include "net/socket_stream.hpp"
#include "poll/driver.hpp"

namespace netpark {
namespace detail {

class TcpListener final : public Endpoint {
 public:
  TcpListener(sys::OwnedHandle socket, const Address& address) noexcept
      : descriptor_(std::move(socket)), address_(address) {}

  [[nodiscard]] const Address& address() const noexcept override { return address_; }

 private:
  using Status = poll::Operation::Status;

  /// No event says that descriptors or memory are to be had again.
  static constexpr std::chrono::milliseconds pause_after_error{20};

  bool begin(Operation& operation) noexcept override {
    auto& accept = static_cast<AcceptOperation&>(operation);
    accept.status = Status::succeeded;
    if (std::exchange(accept.must_pause_, false)) return pause(accept);
    if (accepted_.socket.get() != sys::Handle::none) return true;
    accept.descriptor = &descriptor_;
    accept.target = &accepted_;
    return accept.start_io();
  }

  bool pause(AcceptOperation& accept) noexcept {
    const Locked lock(lock_);
    if (accept.cancelled.load(std::memory_order_relaxed)) {
      accept.status = Status::abandoned;
      return true;
    }
    accept.arm(accept.task(), Clock::now() + pause_after_error);
    return false;
  }

  bool is_over(Operation& operation) noexcept override {
    auto& accept = static_cast<AcceptOperation&>(operation);
    // One that has lost its `select` leaves the connection for the next.
    if (accept.status == Status::succeeded && accept.claim()) make_conn(accept);
    if (accept.status != Status::failed) return true;
    if (complaints_.allow()) complain(accept.error);
    accept.must_pause_ = true;
    return false;
  }

  /// From a task, since a lock is held here, and the sink may do anything.
  void complain(std::errc cause) const noexcept {
    try {
      go([error = Error(std::make_error_code(cause), "accept", address_)] {
        log(LogLevel::warning, error.message() + "; waiting for that to pass");
      });
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next complaint may work.
    }
  }

  void make_conn(AcceptOperation& accept) noexcept {
    try {
      accept.conn_ =
          Conn(EndpointHandle(new SocketStream(std::move(accepted_.socket), accepted_.remote)));
    } catch (const std::bad_alloc&) {
      accept.fail(std::errc::not_enough_memory);
    }
  }

  bool withdraw(Operation& operation) noexcept override {
    if (poll::Driver::cancel(descriptor_, operation)) return true;
    if (!static_cast<AcceptOperation&>(operation).try_disarm()) return false;
    operation.status = Status::abandoned;
    return true;
  }

  void release(Closing /*how*/) noexcept override {
    poll::Driver::detach(descriptor_);
    descriptor_.handle = sys::OwnedHandle();
    accepted_.socket = sys::OwnedHandle();
  }

  [[nodiscard]] sys::Handle socket() const noexcept override { return descriptor_.handle.get(); }

  poll::Descriptor descriptor_;
  Address address_;
  sys::Accepted accepted_;  // For the first operation of the lane.
  RateLimit complaints_{std::chrono::seconds(10)};
};

}  // namespace detail

namespace {

sys::Outcome<sys::OwnedHandle> open_listening_socket(const Address& address,
                                                     const ListenOptions& options) {
  auto socket = sys::open_tcp_socket(address.family());
  if (!socket) return socket;
  const sys::Handle handle = socket->get();
  // Connections inherit these, which saves each of them the calls.
  auto done = detail::set_options(handle, options.socket);
  if (done) done = sys::set_option(handle, sys::Option::reuse_address, 1);
  if (done && options.reuse_port) done = sys::set_option(handle, sys::Option::reuse_port, 1);
  if (done && address.family() == Address::Family::ipv6) {
    done = sys::set_option(handle, sys::Option::ipv6_only, options.ipv6_only ? 1 : 0);
  }
  if (done) done = sys::bind(handle, address);
  if (done) done = sys::listen(handle, options.backlog);
  if (!done) return std::unexpected(done.error());
  return socket;
}

}  // namespace

void AcceptOperation::on_expiry() noexcept { endpoint().restart(*this); }

void Listener::set_deadline(Deadline deadline) const noexcept {
  if (listener_.get() != nullptr) listener_.get()->set_deadline(poll::inbound, deadline.time());
}

void Listener::close() const noexcept {
  if (listener_.get() != nullptr) listener_.get()->close(detail::Endpoint::Closing::gracefully);
}

Address Listener::address() const noexcept {
  return listener_.get() != nullptr ? listener_.get()->address() : Address();
}

std::intptr_t Listener::native_handle() const noexcept {
  return listener_.get() != nullptr ? listener_.get()->native_handle() : -1;
}

Result<Listener> listen(std::string_view address, const ListenOptions& options) {
  const Result<Address> parsed = Address::parse(address);
  if (parsed) return listen(*parsed, options);
  return std::unexpected(Error(parsed.error().code(), "listen", parsed.error().address()));
}

Result<Listener> listen(const Address& address, const ListenOptions& options) {
  auto socket = open_listening_socket(address, options);
  const bool lacks_ipv6 = !socket && socket.error() == std::errc::address_family_not_supported;
  if (lacks_ipv6 && address.is_unspecified() && !options.ipv6_only) {
    socket = open_listening_socket(Address(Address::Ipv4{}, address.port()), options);
  }
  const auto bound = socket ? sys::local_address(socket->get()) : std::unexpected(socket.error());
  if (!bound) return std::unexpected(Error(std::make_error_code(bound.error()), "listen", address));
  return Listener(detail::EndpointHandle(new detail::TcpListener(std::move(*socket), *bound)));
}

}  // namespace netpark
