#include "net/udp_outbox.hpp"

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include <netpark/net/udp_operations.hpp>

namespace netpark::detail {
namespace {

using poll::says_to_try_again;
using Family = Address::Family;

/// Beyond this, the copy costs what sharing a call saves.
constexpr std::size_t largest_held = 2048;
constexpr std::chrono::microseconds longest_hold{200};

/// The source that a reply asks for may be a broadcast address, or no longer ours.
sys::Outcome<std::size_t> send_from_anywhere_if_need_be(sys::UdpHandle socket,
                                                        std::span<sys::Departure> departures) {
  const sys::Outcome<std::size_t> sent = sys::send_datagrams(socket, departures);
  if (sent || says_to_try_again(sent.error()) || departures.front().from == nullptr) return sent;
  departures.front().from = nullptr;
  return sys::send_datagrams(socket, departures);
}

}  // namespace

UdpOutbox::UdpOutbox(sys::UdpHandle socket, const Address& local, const Address& remote) noexcept
    : socket_(socket), remote_(remote), is_wildcard_(local.is_unspecified()) {}

bool UdpOutbox::hold(const OutgoingDatagram& reply) noexcept {
  if (!reply.to.is_ip() || !reply.to.local.is_ip() || reply.data.size() > largest_held)
    return false;
  const auto now = std::chrono::steady_clock::now();
  const std::scoped_lock lock(mutex_);
  if (held_.empty()) held_since_ = now;
  if (held_.size() + 1 == sys::most_datagrams || now - held_since_ > longest_hold) return false;
  try {
    held_.push_back({Buffer::copy_of(reply.data), reply.to});
  } catch (const std::bad_alloc&) {
    return false;
  }
  return true;
}

sys::Outcome<UdpOutbox::Progress> UdpOutbox::make(poll::Operation& operation) noexcept {
  const std::span<const OutgoingDatagram> own = static_cast<DatagramSend&>(operation).datagrams();
  const std::scoped_lock lock(mutex_);
  const sys::Outcome<std::size_t> sent = send_locked(own.subspan(operation.transferred));
  if (!sent) return std::unexpected(sent.error());
  operation.transferred += *sent;
  const bool is_done = held_.empty() && operation.transferred == own.size();
  return is_done ? Progress::finished : Progress::partial;
}

void UdpOutbox::empty_now() noexcept {
  const std::scoped_lock lock(mutex_);
  while (!held_.empty()) {
    if (!send_locked({})) fail_first_locked(std::errc::no_buffer_space);
  }
}

sys::Departure UdpOutbox::departure_for(Bytes data, const UdpPeer& to) const noexcept {
  // A BSD's connected socket refuses any address, even its peer's.
  const bool is_named = to.is_ip() && (remote_.family() == Family::none || to != remote_);
  // FreeBSD checks a source only as it checks a `bind`, and so would not refuse a group.
  const bool has_source =
      is_named && is_wildcard_ && to.local.family() == to.family() && !to.local.is_multicast();
  return {.data = data, .to = is_named ? &to : nullptr, .from = has_source ? &to.local : nullptr};
}

sys::Outcome<std::size_t> UdpOutbox::send_locked(std::span<const OutgoingDatagram> own) noexcept {
  std::array<sys::Departure, sys::most_datagrams> departures;
  std::size_t count = 0;
  for (const Held& reply : held_) departures[count++] = departure_for(reply.data, reply.to);
  for (const OutgoingDatagram& each : own.first(std::min(own.size(), departures.size() - count))) {
    if (!each.to.is_ip() && each.to.family() != Family::none) break;
    departures[count++] = departure_for(each.data, each.to);
  }
  if (count == 0 && own.empty()) return 0;
  if (count == 0) return std::unexpected(std::errc::address_family_not_supported);

  const auto sent = send_from_anywhere_if_need_be(socket_, {departures.data(), count});
  if (!sent) {
    if (held_.empty() || says_to_try_again(sent.error())) return sent;
    fail_first_locked(sent.error());
    return 0;
  }
  const std::size_t replies = std::min(*sent, held_.size());
  held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(replies));
  return *sent - replies;
}

void UdpOutbox::fail_first_locked(std::errc cause) noexcept {
  const Address& to = held_.front().to;
  const Failure failure{cause, to};
  if (!failure_) failure_ = failure;
  if (!failure_to_log_) failure_to_log_ = failure;
  held_.erase(held_.begin());
}

std::optional<UdpOutbox::Failure> UdpOutbox::take_failure() noexcept {
  const std::scoped_lock lock(mutex_);
  return std::exchange(failure_, std::nullopt);
}

std::optional<UdpOutbox::Failure> UdpOutbox::take_failure_to_log() noexcept {
  const std::scoped_lock lock(mutex_);
  return std::exchange(failure_to_log_, std::nullopt);
}

}  // namespace netpark::detail
