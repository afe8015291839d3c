#include "net/udp_inbox.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <new>
#include <utility>

namespace netpark::detail {
namespace {

/// Where a thread's calls put datagrams, whose sizes are not known before. Each is then copied to a
/// buffer of its own size. Only the pages that datagrams have reached take memory.
struct Landing {
  /// Not a power of two, which would put the starts of them all in one set of the CPU's cache.
  static constexpr std::size_t room_for_each = 65536 + 128;

  std::array<sys::Arrival, sys::most_datagrams> arrivals;
  std::array<std::array<std::byte, room_for_each>, sys::most_datagrams> rooms;
};

std::span<sys::Arrival> landing_for(std::size_t count, std::size_t largest_datagram) {
  // NOLINTNEXTLINE(modernize-make-unique): that would zero it, and so touch every page.
  thread_local const std::unique_ptr<Landing> landing(new Landing);
  for (std::size_t index = 0; index < count; ++index) {
    landing->arrivals[index].room = std::span(landing->rooms[index].data(), largest_datagram);
  }
  return std::span(landing->arrivals).first(count);
}

}  // namespace

UdpInbox::UdpInbox(sys::UdpHandle socket, const Address& local,
                   std::size_t largest_datagram) noexcept
    : socket_(socket),
      local_(local),
      largest_datagram_(std::min(largest_datagram, Landing::room_for_each)) {}

sys::Outcome<UdpInbox::Progress> UdpInbox::make(poll::Operation& /*operation*/) noexcept {
  sys::Outcome<Progress> progress = std::unexpected(std::errc::not_enough_memory);
  try {
    progress = fill();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): a receive reports the loss.
  }
  has_datagrams_.store(!datagrams_.empty(), std::memory_order_relaxed);
  if (progress || poll::says_to_try_again(progress.error())) return progress;
  error_ = progress.error();
  return Progress::finished;
}

sys::Outcome<UdpInbox::Progress> UdpInbox::fill() {
  // Each place costs time to offer, used or not.
  const std::size_t places = std::min(4 * last_count_, sys::most_datagrams);
  const std::span<sys::Arrival> arrivals = landing_for(places, largest_datagram_);
  // A datagram that will fill most of a buffer may as well arrive in it.
  Buffer for_the_first(expects_large_ ? largest_datagram_ : 0);
  if (expects_large_) arrivals.front().room = for_the_first;
  const sys::Outcome<sys::Arrived> arrived = sys::receive_datagrams(socket_, arrivals);
  if (!arrived) return std::unexpected(arrived.error());

  for (const sys::Arrival& arrival : arrivals.first(arrived->count)) {
    Buffer data = std::exchange(for_the_first, {});
    if (data.empty()) data = Buffer::copy_of(std::span(arrival.room.data(), arrival.size));
    data.shrink_to(arrival.size);
    const bool is_reported = arrival.to.family() != Address::Family::none;
    datagrams_.push_back(
        {.data = std::move(data),
         .from = {arrival.from, is_reported ? arrival.to.with_port(local_.port()) : local_},
         .truncated = arrival.truncated});
  }
  last_count_ = arrived->count;
  expects_large_ = datagrams_.back().data.size() > largest_datagram_ / 2;
  return arrived->is_drained ? Progress::drained : Progress::finished;
}

sys::Outcome<std::size_t> UdpInbox::take(std::span<Datagram> into) noexcept {
  if (datagrams_.empty()) return std::unexpected(std::exchange(error_, {}));
  const std::size_t count = std::min(into.size(), datagrams_.size() - taken_);
  std::ranges::move(std::span(datagrams_).subspan(taken_, count), into.begin());
  taken_ += count;
  if (taken_ == datagrams_.size()) clear();
  return count;
}

void UdpInbox::clear() noexcept {
  datagrams_.clear();
  taken_ = 0;
  has_datagrams_.store(false, std::memory_order_relaxed);
}

}  // namespace netpark::detail
