#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <limits>

#include "poll/poller.hpp"
#include "sys/posix.hpp"

namespace netpark::poll {
namespace {

constexpr std::uint64_t wake_token = std::numeric_limits<std::uint64_t>::max();
constexpr int most_events = 1024;

/// Edge-triggered: a socket is registered once, and reported only when something new happens.
class Epoll final : public Poller {
 public:
  Epoll() {
    // Each write is a new edge, so the counter is never read.
    const auto added = control(EPOLL_CTL_ADD, waker_.get(), EPOLLIN | EPOLLET, wake_token);
    if (!added) throw std::system_error(std::make_error_code(added.error()), "epoll_ctl");
  }

  [[nodiscard]] std::string_view name() const noexcept override { return "epoll"; }

  sys::Outcome<void> watch(sys::Handle socket, std::uint64_t token, Interest before,
                           Interest after) override {
    std::uint32_t events = EPOLLET;
    if (after != Interest::write) events |= EPOLLIN | EPOLLRDHUP | EPOLLPRI;
    if (after != Interest::read) events |= EPOLLOUT;
    if (before == Interest::none) {
      // A socket that was detached and attached again is still registered, under its old token.
      const auto added = control(EPOLL_CTL_ADD, socket, events, token);
      if (added || added.error() != std::errc::file_exists) return added;
    }
    return control(EPOLL_CTL_MOD, socket, events, token);
  }

  std::span<const Event> wait(Timeout timeout) override {
    const int count = wait_for_native_events(timeout);
    if (count < 0 && errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "epoll_wait");
    }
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
  sys::Outcome<void> control(int action, sys::Handle handle, std::uint32_t events,
                             std::uint64_t token) {
    epoll_event event{.events = events, .data = {.u64 = token}};
    if (::epoll_ctl(sys::number_of(epoll_.get()), action, sys::number_of(handle), &event) != 0) {
      return sys::last_error();
    }
    return {};
  }

  int wait_for_native_events(Timeout timeout) {
    using namespace std::chrono;
    const int epoll = sys::number_of(epoll_.get());
    if (!timeout) return ::epoll_wait(epoll, native_.data(), most_events, -1);

    if (timeout->count() > 0 && has_precise_wait_) {
      const auto whole = floor<seconds>(*timeout);
      const std::array<std::int64_t, 2> limit = {whole.count(), (*timeout - whole).count()};
      const long count =
          ::syscall(SYS_epoll_pwait2, epoll, native_.data(), most_events, limit.data(), nullptr, 0);
      if (count >= 0 || errno == EINTR) return static_cast<int>(count);
      has_precise_wait_ = false;  // Linux before 5.11, or a sandbox.
    }
    const auto limit = ceil<milliseconds>(std::min<nanoseconds>(*timeout, days(1)));
    return ::epoll_wait(epoll, native_.data(), most_events, static_cast<int>(limit.count()));
  }

  sys::OwnedHandle epoll_ = sys::own_or_throw(::epoll_create1(EPOLL_CLOEXEC), "epoll_create1");
  sys::OwnedHandle waker_ = sys::own_or_throw(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "eventfd");
  bool has_precise_wait_ = true;
  std::array<epoll_event, most_events> native_;
  std::array<Event, most_events> events_;
};

}  // namespace

std::unique_ptr<Poller> Poller::open() { return std::make_unique<Epoll>(); }

}  // namespace netpark::poll
