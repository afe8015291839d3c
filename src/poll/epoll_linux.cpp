#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <limits>

#include "poll/back_ends.hpp"
#include "sys/posix.hpp"

namespace netpark::poll {
namespace {

constexpr std::uint64_t wake_token = std::numeric_limits<std::uint64_t>::max();
/// The kernel looks at each socket that it reports. So few are still in the cache for their reads.
constexpr int most_events = 64;

class Epoll final : public Poller {
 public:
  explicit Epoll(bool edge_triggered) : edge_triggered_(edge_triggered) {
    // Each write is a new edge, so the counter is never read.
    if (!control(EPOLL_CTL_ADD, sys::number_of(waker_.get()), EPOLLIN | EPOLLET, wake_token)) {
      sys::throw_last_error("epoll_ctl");
    }
  }

  [[nodiscard]] std::string_view name() const noexcept override {
    return edge_triggered_ ? "epoll" : "epoll-lt";
  }
  [[nodiscard]] bool is_edge_triggered() const noexcept override { return edge_triggered_; }

  Result<void> add(std::intptr_t socket, std::uint64_t token, Interest interest) override {
    if (control(EPOLL_CTL_ADD, socket, events_for(interest), token)) return {};
    // A socket that was only forgotten may come back.
    return errno == EEXIST ? modify(socket, token, interest) : failure();
  }

  Result<void> modify(std::intptr_t socket, std::uint64_t token, Interest interest) override {
    return control(EPOLL_CTL_MOD, socket, events_for(interest), token) ? Result<void>() : failure();
  }

  void remove(std::intptr_t socket) noexcept override { control(EPOLL_CTL_DEL, socket, 0, 0); }

  void forget(std::intptr_t socket) noexcept override {
    if (!edge_triggered_) remove(socket);  // It would spin until the close.
  }

  std::span<const Event> wait(Timeout timeout) override {
    const int count = wait_for_native_events(timeout);
    if (count < 0 && errno != EINTR) sys::throw_last_error("epoll_wait");
    std::size_t reported = 0;
    for (const epoll_event& native :
         std::span(native_.data(), native_.data() + std::max(count, 0))) {
      if (native.data.u64 == wake_token) continue;
      const auto has = [&native](std::uint32_t flags) { return (native.events & flags) != 0; };
      constexpr std::uint32_t broken = EPOLLERR | EPOLLHUP;
      events_[reported++] = {.token = native.data.u64,
                             .readable = has(broken | EPOLLIN | EPOLLRDHUP | EPOLLPRI),
                             .writable = has(broken | EPOLLOUT),
                             .irregular = has(broken | EPOLLRDHUP | EPOLLPRI)};
    }
    return {events_.data(), reported};
  }

  void wake() noexcept override { ::eventfd_write(sys::number_of(waker_.get()), 1); }

 private:
  static std::unexpected<Error> failure() {
    return std::unexpected(Error(sys::last_error().error(), "epoll_ctl"));
  }

  [[nodiscard]] std::uint32_t events_for(Interest interest) const noexcept {
    std::uint32_t events = 0;
    if (interest != Interest::write) events |= EPOLLIN;
    if (interest != Interest::read) events |= EPOLLOUT;
    if (!edge_triggered_) return events;
    // An edge comes once, so it must also say whether a short read leaves something behind.
    return events | EPOLLET | EPOLLRDHUP | EPOLLPRI;
  }

  bool control(int action, std::intptr_t socket, std::uint32_t events,
               std::uint64_t token) noexcept {
    epoll_event event{.events = events, .data = {.u64 = token}};
    return ::epoll_ctl(sys::number_of(epoll_.get()), action, static_cast<int>(socket), &event) == 0;
  }

  int wait_for_native_events(Timeout timeout) {
    using namespace std::chrono;
    const int epoll = sys::number_of(epoll_.get());
    if (timeout && timeout->count() > 0 && has_precise_wait_) {
      const auto whole = floor<seconds>(*timeout);
      const std::array<std::int64_t, 2> limit = {whole.count(), (*timeout - whole).count()};
      const long count =
          ::syscall(SYS_epoll_pwait2, epoll, native_.data(), most_events, limit.data(), nullptr, 0);
      if (count >= 0 || errno == EINTR) return static_cast<int>(count);
      has_precise_wait_ = false;  // Linux before 5.11, or a sandbox.
    }
    return ::epoll_wait(epoll, native_.data(), most_events, to_milliseconds(timeout));
  }

  const bool edge_triggered_;
  sys::OwnedHandle epoll_ = sys::own_or_throw(::epoll_create1(EPOLL_CLOEXEC), "epoll_create1");
  sys::OwnedHandle waker_ = sys::own_or_throw(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "eventfd");
  bool has_precise_wait_ = true;
  std::array<epoll_event, most_events> native_;
  std::array<Event, most_events> events_;
};

}  // namespace

std::unique_ptr<Poller> open_edge_triggered_epoll() { return std::make_unique<Epoll>(true); }
std::unique_ptr<Poller> open_level_triggered_epoll() { return std::make_unique<Epoll>(false); }

}  // namespace netpark::poll
