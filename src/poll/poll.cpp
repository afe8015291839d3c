#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "poll/back_ends.hpp"
#include "sys/polling.hpp"
#include "sys/shortage.hpp"

namespace netpark::poll {
namespace {

/// poll(2) or WSAPoll, which works everywhere and costs time for every socket, ready or not.
///
/// The kernel reads the list during the whole call. So other threads change a master copy, and wake
/// the waiting thread, which takes a new copy. A waiting call keeps its sockets open, so
/// `remove` also waits for it to return.
class Poll final : public Poller {
 public:
  Poll() {
    master_.sockets.push_back(
        {.fd = sys::number_of(doorbell_.handle()), .events = sys::input_event});
    master_.tokens.push_back(0);
  }

  [[nodiscard]] std::string_view name() const noexcept override { return "poll"; }
  [[nodiscard]] bool is_edge_triggered() const noexcept override { return false; }

  Result<void> add(std::intptr_t socket, std::uint64_t token, Interest interest) override {
    if (!sys::can_poll(static_cast<sys::Handle>(socket))) {
      return std::unexpected(Error(std::errc::bad_file_descriptor, "poll"));
    }
    return modify(socket, token, interest);
  }

  Result<void> modify(std::intptr_t socket, std::uint64_t token, Interest interest) override {
    const auto number = static_cast<std::size_t>(socket);
    const std::scoped_lock lock(mutex_);
    if (number >= places_.size()) places_.resize(number + 1);
    std::size_t& place = places_[number];
    if (place == 0) {
      place = master_.sockets.size();
      master_.sockets.push_back({.fd = sys::number_of(static_cast<sys::Handle>(socket))});
      master_.tokens.emplace_back();
    }
    master_.sockets[place].events =
        static_cast<short>((interest != Interest::write ? sys::input_event : 0) |
                           (interest != Interest::read ? POLLOUT : 0));
    master_.tokens[place] = token;
    publish_locked();
    return {};
  }

  void remove(std::intptr_t socket) noexcept override {
    const auto number = static_cast<std::size_t>(socket);
    std::unique_lock lock(mutex_);
    if (number >= places_.size() || places_[number] == 0) return;
    const std::size_t place = places_[number];
    master_.sockets[place] = master_.sockets.back();
    master_.tokens[place] = master_.tokens.back();
    places_[static_cast<std::size_t>(master_.sockets[place].fd)] = place;
    places_[number] = 0;
    master_.sockets.pop_back();
    master_.tokens.pop_back();
    publish_locked();
    returned_.wait(lock, [this, call = calls_] { return !waiting_ || calls_ != call; });
  }

  std::span<const Event> wait(Timeout timeout) override {
    {
      const std::scoped_lock lock(mutex_);
      if (std::exchange(changed_, false)) polled_ = master_;
      events_.reserve(polled_.sockets.capacity());
      waiting_ = true;
      ++calls_;
    }
    const auto count = sys::poll(polled_.sockets, to_milliseconds(timeout));
    {
      const std::scoped_lock lock(mutex_);
      waiting_ = false;
    }
    returned_.notify_all();
    events_.clear();
    if (!count) {
      // The kernel copies the list for each call. No event says when it has the room again.
      if (!sys::is_shortage(count.error())) {
        throw std::system_error(std::make_error_code(count.error()), "poll");
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    } else if (*count > 0) {
      gather_events();
    }
    return events_;
  }

  void wake() noexcept override { doorbell_.ring(); }

 private:
  /// The first entry is the doorbell.
  struct Watched {
    std::vector<pollfd> sockets;
    std::vector<std::uint64_t> tokens;
  };

  void publish_locked() noexcept {
    if (!std::exchange(changed_, true) && waiting_) wake();
  }

  void gather_events() {
    if (polled_.sockets.front().revents != 0) doorbell_.silence();
    for (std::size_t place = 1; place < polled_.sockets.size(); ++place) {
      const int flags = polled_.sockets[place].revents;
      if (flags == 0) continue;
      const bool broken = (flags & (POLLERR | POLLHUP | POLLNVAL)) != 0;
      events_.push_back({.token = polled_.tokens[place],
                         .readable = broken || (flags & sys::input_event) != 0,
                         .writable = broken || (flags & POLLOUT) != 0,
                         .irregular = broken});
    }
  }

  sys::Doorbell doorbell_;

  std::mutex mutex_;
  Watched master_;
  std::vector<std::size_t> places_;  // In `master_`, by socket; 0 for none.
  bool changed_ = true;
  bool waiting_ = false;
  std::uint64_t calls_ = 0;
  std::condition_variable returned_;

  // The waiting thread's.
  Watched polled_;
  std::vector<Event> events_;
};

}  // namespace

std::unique_ptr<Poller> open_poll() { return std::make_unique<Poll>(); }

}  // namespace netpark::poll
