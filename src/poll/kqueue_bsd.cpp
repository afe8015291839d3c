// kqueue, with an edge-triggered filter (`EV_CLEAR`) for each direction.
//
// Changes are queued, and go in with the next `wait`, so a busy loop makes no call for them. A
// change names its socket by number, so it must be applied or dropped before that socket closes.
// Hence `remove` and `forget` drop it, and the list goes to the kernel only under the lock, in a
// call that cannot block. The call that does block carries no changes, and while it lasts, changes
// are applied at once: that is cheaper than waking it.

#include <fcntl.h>
#include <sys/event.h>
#include <sys/types.h>

#include <algorithm>
#include <array>
#include <bit>
#include <ctime>
#include <mutex>
#include <utility>
#include <vector>

#include "poll/back_ends.hpp"
#include "sys/posix.hpp"

namespace netpark::poll {
namespace {

using Kevent = struct kevent;

/// Also the most changes in a list, since each may come back as an error.
constexpr std::size_t most_events = 128;
constexpr timespec no_wait{};

#ifdef LIBKQUEUE
constexpr bool closing_ends_a_watch = false;  // A library cannot see `close`.
#else
constexpr bool closing_ends_a_watch = true;
#endif

Kevent change(std::intptr_t socket, short filter, unsigned short flags, std::uint64_t token = 0) {
  static_assert(sizeof(void*) == sizeof(token), "a token travels as a pointer");
  return {.ident = static_cast<std::uintptr_t>(socket),
          .filter = filter,
          .flags = flags,
          .udata = std::bit_cast<void*>(token)};
}

/// What takes a socket's two filters to `interest`, whatever they were.
std::array<Kevent, 2> changes_for(std::intptr_t socket, std::uint64_t token,
                                  Poller::Interest interest) {
  const auto change_of = [&](short filter, Poller::Interest direction) {
    const bool is_wanted = (std::to_underlying(interest) & std::to_underlying(direction)) != 0;
    return change(socket, filter, is_wanted ? EV_ADD | EV_CLEAR : EV_DELETE, token);
  };
  return {change_of(EVFILT_READ, Poller::Interest::read),
          change_of(EVFILT_WRITE, Poller::Interest::write)};
}

/// Of the kernel's answer to a change. A filter need not exist to be deleted.
bool is_refusal(const Kevent& answer) {
  return (answer.flags & EV_ERROR) != 0 && answer.data != 0 && answer.data != ENOENT;
}

class Kqueue final : public Poller {
 public:
  Kqueue() {
    ::fcntl(sys::number_of(kqueue_.get()), F_SETFD, FD_CLOEXEC);
    const Kevent waker = change(0, EVFILT_USER, EV_ADD | EV_CLEAR);
    if (call({&waker, 1}, {}, &no_wait) < 0) sys::throw_last_error("kevent");
    queued_.reserve(most_events);
    events_.reserve(most_events);
  }

  [[nodiscard]] std::string_view name() const noexcept override { return "kqueue"; }
  [[nodiscard]] bool is_edge_triggered() const noexcept override { return true; }

  Result<void> add(std::intptr_t socket, std::uint64_t token, Interest interest) override {
    const auto changes = changes_for(socket, token, interest);
    if (interest == Interest::both) return submit(socket, changes);
    return submit(socket, std::span(changes).subspan(interest == Interest::read ? 0 : 1, 1));
  }

  Result<void> modify(std::intptr_t socket, std::uint64_t token, Interest interest) override {
    return submit(socket, changes_for(socket, token, interest));
  }

  void remove(std::intptr_t socket) noexcept override {
    const std::scoped_lock lock(mutex_);
    remove_locked(socket);
  }

  void forget(std::intptr_t socket) noexcept override {
    const std::scoped_lock lock(mutex_);
    closing_ends_a_watch ? unqueue_locked(socket) : remove_locked(socket);
  }

  std::span<const Event> wait(Timeout timeout) override {
    using namespace std::chrono;
    events_.clear();
    std::unique_lock lock(mutex_);
    const bool is_glance = timeout && timeout->count() <= 0;
    if (!queued_.empty() || is_glance) {
      // Even a call that a signal interrupts has applied its changes.
      const std::span<const Kevent> answers = answers_to(call(queued_, native_, &no_wait));
      queued_.clear();
      for (const Kevent& answer : answers) {
        (answer.flags & EV_ERROR) != 0 ? report_refusal_locked(answer) : report(answer);
      }
      if (!answers.empty() || is_glance) return events_;
    }

    // macOS refuses a very long time.
    const auto time = std::min<nanoseconds>(timeout.value_or(days(1)), days(1));
    const timespec limit{.tv_sec = floor<seconds>(time).count(),
                         .tv_nsec = (time % seconds(1)).count()};
    is_blocked_ = true;
    lock.unlock();
    const std::span<const Kevent> answers =
        answers_to(call({}, native_, timeout ? &limit : nullptr));
    for (const Kevent& answer : answers) report(answer);
    lock.lock();
    is_blocked_ = false;
    return events_;
  }

  void wake() noexcept override {
    Kevent trigger = change(0, EVFILT_USER, 0);
    trigger.fflags = NOTE_TRIGGER;
    call({&trigger, 1}, {}, &no_wait);
  }

 private:
  int call(std::span<const Kevent> changes, std::span<Kevent> answers,
           const timespec* limit) noexcept {
    return ::kevent(sys::number_of(kqueue_.get()), changes.data(), static_cast<int>(changes.size()),
                    answers.data(), static_cast<int>(answers.size()), limit);
  }

  [[nodiscard]] std::span<const Kevent> answers_to(int count) const {
    if (count < 0 && errno != EINTR) sys::throw_last_error("kevent");
    return {native_.data(), static_cast<std::size_t>(std::max(count, 0))};
  }

  Result<void> submit(std::intptr_t socket, std::span<const Kevent> changes) {
    const std::scoped_lock lock(mutex_);
    unqueue_locked(socket);
    const bool fits = queued_.size() + changes.size() <= most_events;
    if (fits && socket >= 0 && !is_blocked_ && !has_refused_) {
      queued_.insert(queued_.end(), changes.begin(), changes.end());
    } else if (const std::errc failure = apply(changes); failure != std::errc()) {
      return std::unexpected(Error(failure, "kevent"));
    }
    return {};
  }

  /// For the changes of one socket. With receipts, the call answers for each and takes no events.
  std::errc apply(std::span<const Kevent> changes) noexcept {
    std::array<Kevent, 2> room{};
    const std::span<Kevent> receipts(room.begin(), std::ranges::copy(changes, room.begin()).out);
    for (Kevent& each : receipts) each.flags |= EV_RECEIPT;
    if (call(receipts, receipts, &no_wait) < 0) return sys::last_error().error();
    for (const Kevent& receipt : receipts) {
      if (is_refusal(receipt)) return static_cast<std::errc>(receipt.data);
    }
    return {};
  }

  void unqueue_locked(std::intptr_t socket) noexcept {
    std::erase_if(queued_,
                  [socket](const Kevent& each) { return std::cmp_equal(each.ident, socket); });
  }

  void remove_locked(std::intptr_t socket) noexcept {
    unqueue_locked(socket);
    (void)apply(changes_for(socket, 0, Interest::none));
  }

  void report_refusal_locked(const Kevent& answer) {
    if (!is_refusal(answer)) return;
    Event& event = event_for(answer);
    event.readable = event.writable = event.irregular = event.dropped = true;
    has_refused_ = true;
    remove_locked(static_cast<std::intptr_t>(answer.ident));
  }

  void report(const Kevent& native) {
    if (native.filter == EVFILT_USER) return;
    Event& event = event_for(native);
    const bool has_ended = (native.flags & EV_EOF) != 0;
    event.readable |= has_ended || native.filter == EVFILT_READ;
    event.writable |= has_ended || native.filter == EVFILT_WRITE;
    // A read stops short at urgent data, and the read filter does not say whether there is any.
    event.irregular = event.readable;
  }

  /// A socket's two filters make one event.
  Event& event_for(const Kevent& native) {
    const auto token = std::bit_cast<std::uint64_t>(native.udata);
    const auto found = std::ranges::find(events_, token, &Event::token);
    return found != events_.end() ? *found : events_.emplace_back(Event{.token = token});
  }

  sys::OwnedHandle kqueue_ = sys::own_or_throw(::kqueue(), "kqueue");

  std::mutex mutex_;
  std::vector<Kevent> queued_;
  bool is_blocked_ = false;
  bool has_refused_ = false;  // From then on nothing is queued, so that `add` gives the error.

  // The waiting thread's.
  std::array<Kevent, most_events> native_;
  std::vector<Event> events_;
};

}  // namespace

std::unique_ptr<Poller> open_kqueue() { return std::make_unique<Kqueue>(); }

}  // namespace netpark::poll
