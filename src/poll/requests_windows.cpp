#include "poll/requests_windows.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "sys/native_address.hpp"

namespace netpark::poll {
namespace {

using For = Request::For;
using Kind = Operation::Kind;
using sys::number_of;

constexpr std::errc none{};
constexpr std::errc pending = std::errc::operation_in_progress;

/// What AcceptEx wants for each of the two addresses.
constexpr DWORD address_room = sizeof(sockaddr_storage) + 16;

template <class T>
std::errc error_of(const sys::Outcome<T>& outcome) noexcept {
  return outcome ? none : outcome.error();
}

std::errc error_of_call(bool succeeded) noexcept {
  if (succeeded) return none;
  return ::WSAGetLastError() == WSA_IO_PENDING ? pending : sys::last_error().error();
}

HANDLE without_port(HANDLE event) noexcept {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<HANDLE>(reinterpret_cast<std::uintptr_t>(event) | 1U);
}

/// Windows answers a refusal by trying again for two seconds, which is pointless within one host.
void refuse_promptly(sys::Handle socket) noexcept {
  const TCP_INITIAL_RTO_PARAMETERS once{TCP_INITIAL_RTO_UNSPECIFIED_RTT,
                                        TCP_INITIAL_RTO_NO_SYN_RETRANSMISSIONS};
  (void)sys::control(socket, SIO_TCP_INITIAL_RTO, once);
}

/// Whether the next plain receive of a datagram meets the same error. The report of one that was
/// not delivered is queued as a datagram is, except under Wine.
bool outlasts_a_peek(std::errc error) noexcept {
  const bool is_report = sys::for_datagrams(error) == std::errc::connection_refused ||
                         error == std::errc::network_reset;
  return error == std::errc::message_size || (is_report && !sys::is_wine());
}

}  // namespace

/// What AcceptEx fills in.
struct Requests::Incoming {
  sys::Accepted connection;
  std::array<std::byte, std::size_t{2} * address_room> addresses;
};

Request::Signal::Signal(Request& request)
    : event(sys::own_or_throw(::CreateEventW(nullptr, TRUE, FALSE, nullptr), "CreateEvent")),
      relay(request) {}

Requests::Requests(Descriptor& descriptor) noexcept : descriptor_(&descriptor) {
  const auto protocol =
      sys::native_option<WSAPROTOCOL_INFOW>(socket(), SOL_SOCKET, SO_PROTOCOL_INFOW);
  if (!protocol) return;  // Its first request will say what is wrong.
  family_ = protocol->iAddressFamily;
  is_stream_ = protocol->iSocketType == SOCK_STREAM;
  // Skipping loses packets under a layered provider, and is unreliable for datagrams.
  can_skip_packets_ = is_stream_ && (protocol->dwServiceFlags1 & XP1_IFS_HANDLES) != 0;
}

Requests::~Requests() = default;

bool Requests::any_in_flight() const noexcept {
  return std::ranges::any_of(requests_,
                             [](const Request& each) { return each.in_flight != For::nothing; });
}

void Requests::report_to(const CompletionPort& port) noexcept {
  HANDLE file = sys::as_object(number_of(socket()));
  const bool is_first = std::exchange(port_, port.get()) == nullptr;
  is_tied_ = is_first && ::CreateIoCompletionPort(file, port_, 0, 0) != nullptr;
  can_skip_packets_ =
      can_skip_packets_ && is_tied_ &&
      ::SetFileCompletionNotificationModes(file, FILE_SKIP_COMPLETION_PORT_ON_SUCCESS) != FALSE;
}

For Requests::need_of(const Operation& operation) const noexcept {
  if (operation.kind == Kind::accept) return For::incoming_connection;
  const bool is_tcp = is_stream_ && (family_ == AF_INET || family_ == AF_INET6);
  if (operation.kind == Kind::connect && is_tcp) return For::outgoing_connection;
  return operation.direction() == inbound ? For::input : For::room;
}

void Requests::make(const Operation& operation) noexcept {
  Request& request = requests_[operation.direction()];
  if (request.in_flight != For::nothing) return;
  const For need = need_of(operation);
  std::errc error = std::errc::not_enough_memory;
  try {
    error = start(request, need, operation);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the error is set.
  }
  if (error == pending) {
    request.in_flight = need;
  } else {
    record(request, need, error);
  }
}

std::errc Requests::start(Request& request, For need, const Operation& operation) {
  const bool is_relayed = !is_tied_ || need == For::room;
  if (is_relayed && !request.signal) request.signal = std::make_unique<Request::Signal>(request);
  static_cast<OVERLAPPED&>(request) = {};
  if (!is_tied_) request.hEvent = without_port(request.signal->event.get());

  std::errc error = none;
  if (need == For::input) {
    error = receive_nothing(request);
  } else if (need == For::incoming_connection) {
    error = accept(request);
  } else if (need == For::outgoing_connection) {
    error = connect(request, *static_cast<const Address*>(operation.target));
  } else {
    error = wait_for_room(request);
  }

  if (is_relayed) {
    if (error == pending) request.signal->relay.arm(request.signal->event.get(), port_);
    return error;
  }
  // To the kernel, a datagram that is too long is a warning, and so a success.
  const bool succeeded = error == none || error == std::errc::message_size;
  return succeeded && !can_skip_packets_ ? pending : error;
}

std::errc Requests::receive_nothing(Request& request) noexcept {
  WSABUF nothing{};
  // A datagram would be cut to fit, and lost. The manual allows this flag only without overlap, but
  // libuv waits for datagrams in the same way.
  DWORD flags = is_stream_ ? 0 : MSG_PEEK;
  return error_of_call(
      ::WSARecv(number_of(socket()), &nothing, 1, nullptr, &flags, &request, nullptr) == 0);
}

std::errc Requests::accept(Request& request) {
  const auto accept_ex = sys::find_extension<LPFN_ACCEPTEX>(socket(), WSAID_ACCEPTEX);
  if (!accept_ex) return accept_ex.error();
  auto opened = sys::open_socket(family_, SOCK_STREAM);
  if (!opened) return opened.error();
  if (!incoming_) incoming_ = std::make_unique<Incoming>();
  incoming_->connection.socket = std::move(*opened);
  DWORD received = 0;
  return error_of_call((*accept_ex)(number_of(socket()),
                                    number_of(incoming_->connection.socket.get()),
                                    incoming_->addresses.data(), 0, address_room, address_room,
                                    &received, &request) != FALSE);
}

std::errc Requests::finish_accept() noexcept {
  const auto parse =
      sys::find_extension<LPFN_GETACCEPTEXSOCKADDRS>(socket(), WSAID_GETACCEPTEXSOCKADDRS);
  if (!parse) return parse.error();
  sys::NativeAddress remote;
  const auto room = remote.size;
  sockaddr* local_bytes = nullptr;
  sockaddr* remote_bytes = nullptr;
  int local_size = 0;
  (*parse)(incoming_->addresses.data(), 0, address_room, address_room, &local_bytes, &local_size,
           &remote_bytes, &remote.size);
  remote.size = std::min(remote.size, room);
  std::memcpy(remote.get(), remote_bytes, static_cast<std::size_t>(remote.size));
  incoming_->connection.remote = remote.to_address();
  // Only this gives it the listener's options, and lets `shutdown` and `getsockname` work.
  return error_of(sys::set_native_option(incoming_->connection.socket.get(), SOL_SOCKET,
                                         SO_UPDATE_ACCEPT_CONTEXT, number_of(socket())));
}

std::errc Requests::connect(Request& request, const Address& address) noexcept {
  const auto connect_ex = sys::find_extension<LPFN_CONNECTEX>(socket(), WSAID_CONNECTEX);
  if (!connect_ex) return connect_ex.error();
  // ConnectEx takes only a bound socket, and only such a one has an address.
  if (!sys::local_address(socket())) {
    const Address any =
        family_ == AF_INET ? Address(Address::Ipv4{}, 0) : Address(Address::Ipv6{}, 0);
    if (const auto bound = sys::bind_source(socket(), any); !bound) return bound.error();
  }
  if (address.is_loopback()) refuse_promptly(socket());
  sys::NativeAddress remote(address);
  return error_of_call((*connect_ex)(number_of(socket()), remote.get(), remote.size, nullptr, 0,
                                     nullptr, &request) != FALSE);
}

// No overlapped call waits for room without also sending. But once a send has been refused, Winsock
// signals FD_WRITE. The choice of events stays, since choosing anew would repeat an old FD_CLOSE.
std::errc Requests::wait_for_room(Request& request) noexcept {
  if (watches_room_) return pending;
  watches_room_ = ::WSAEventSelect(number_of(socket()), request.signal->event.get(),
                                   FD_WRITE | FD_CONNECT | FD_CLOSE) == 0;
  return watches_room_ ? pending : sys::last_error().error();
}

void Requests::conclude(Request& request) noexcept {
  const For need = std::exchange(request.in_flight, For::nothing);
  if (descriptor_ == nullptr) return;
  if (need == For::room) {
    WSANETWORKEVENTS events;  // The next call tells what they mean. This resets the event.
    ::WSAEnumNetworkEvents(number_of(socket()), request.signal->event.get(), &events);
    return record(request, need, none);
  }
  DWORD count = 0;
  DWORD flags = 0;
  record(request, need,
         error_of_call(::WSAGetOverlappedResult(number_of(socket()), &request, &count, FALSE,
                                                &flags) != FALSE));
}

void Requests::record(Request& request, For need, std::errc error) noexcept {
  descriptor_->ready[request.direction].store(true, std::memory_order_relaxed);
  if (need == For::outgoing_connection) {
    // Only this lets `shutdown` work.
    if (error == none) {
      error = error_of_call(::setsockopt(number_of(socket()), SOL_SOCKET, SO_UPDATE_CONNECT_CONTEXT,
                                         nullptr, 0) == 0);
    }
    request.outcome = error;
    return;
  }

  bool is_news = error != none && error != std::errc::operation_canceled;
  if (need == For::incoming_connection) {
    if (error == none) error = finish_accept();
    if (error != none && incoming_) incoming_->connection.socket = sys::OwnedHandle();
    // A connection that failed while it was queued is passed over.
    is_news = error != std::errc::operation_canceled && error != std::errc::connection_reset &&
              error != std::errc::connection_aborted;
  }
  if (!is_news || (!is_stream_ && outlasts_a_peek(error))) return;
  request.outcome = is_stream_ ? error : sys::for_datagrams(error);
}

std::optional<sys::Outcome<std::size_t>> Requests::take_outcome(Operation& operation) noexcept {
  const auto outcome = std::exchange(requests_[operation.direction()].outcome, std::nullopt);
  if (!outcome) {
    if (need_of(operation) != For::outgoing_connection) return std::nullopt;
    return std::unexpected(std::errc::operation_would_block);  // It has no plain call.
  }
  if (*outcome != none) return std::unexpected(*outcome);
  if (operation.kind == Kind::accept) {
    *static_cast<sys::Accepted*>(operation.target) = std::move(incoming_->connection);
  }
  return 0;
}

void Requests::cancel(Direction direction) noexcept {
  Request& request = requests_[direction];
  if (request.in_flight == For::room) {
    ::SetEvent(request.signal->event.get());
  } else if (request.in_flight != For::nothing) {
    // If it finds nothing, the request has finished, and its packet is on the way.
    ::CancelIoEx(sys::as_object(number_of(socket())), &request);
  }
}

void Requests::let_go() noexcept {
  if (watches_room_) ::WSAEventSelect(number_of(socket()), nullptr, 0);
  for (const Direction direction : {inbound, outbound}) cancel(direction);
  descriptor_ = nullptr;
}

}  // namespace netpark::poll
