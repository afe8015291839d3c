#include "net/happy_eyeballs.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <variant>

#include <netpark/runtime/sleep.hpp>
#include <netpark/sync/channel.hpp>
#include <netpark/sync/group.hpp>
#include <netpark/sync/select.hpp>

namespace netpark::detail {
namespace {

/// A family's place in `RacePlan::families`.
using Rank = std::size_t;
constexpr Rank preferred = 0;

/// The addresses that have yet to be tried. The families take turns, however late each came.
class Candidates {
 public:
  void add(Rank family, const Addresses& addresses) {
    Line& line = lines_[family];
    for (const Address& address : addresses) {
      if (line.addresses.size() == most_addresses_of_a_family) break;
      // Blocklists answer so, and to connect to it would reach this machine.
      if (address.is_unspecified()) continue;
      const auto has_it = [&address](const Line& any) {
        return std::ranges::count(any.addresses, address) != 0;
      };
      if (std::ranges::none_of(lines_, has_it)) line.addresses.push_back(address);
    }
  }

  [[nodiscard]] bool empty() const noexcept { return std::ranges::all_of(lines_, &Line::empty); }

  Address take() noexcept {
    if (lines_[turn_].empty()) turn_ = 1 - turn_;
    Line& line = lines_[std::exchange(turn_, 1 - turn_)];
    return line.addresses[line.taken++];
  }

 private:
  struct Line {
    [[nodiscard]] bool empty() const noexcept { return taken == addresses.size(); }

    Addresses addresses;
    std::size_t taken = 0;
  };

  std::array<Line, 2> lines_;
  Rank turn_ = preferred;
};

/// How much a failure says about why the whole dial failed, from least to most.
enum class Weight : std::uint8_t {
  no_address,      ///< Most names lack one family.
  no_route,        ///< So do many machines.
  failed_lookup,   ///< The address that works may be among those that are missing.
  failed_attempt,  ///< The host was tried, and this is what came of it.
};

Weight weight_of_attempt(const Error& error) noexcept {
  const bool never_left = error == std::errc::address_family_not_supported ||
                          error == std::errc::address_not_available ||
                          error == std::errc::network_unreachable;
  return never_left ? Weight::no_route : Weight::failed_attempt;
}

class ConnectionRace {
 public:
  explicit ConnectionRace(const RacePlan& plan) : plan_(plan) {}

  Task<> run(Group& group) {
    for (; lookups_ < plan_.families.size(); ++lookups_) group.go(look_up(lookups_));
    while (!winner_ && (lookups_ != 0 || !attempts_.empty() || !candidates_.empty())) {
      auto event = co_await select(reports_.receive(),
                                   when(!candidates_.empty(), sleep_until(next_attempt_)));
      if (auto* report = std::get_if<0>(&event)) {
        if (!*report) co_return give_up(report->error());
        std::visit([this](auto& news) { note(std::move(news)); }, **report);
      } else {
        if (!std::get<1>(event)) co_return give_up(std::get<1>(event).error());
        start_attempt(group);
      }
    }
    group.cancel();
  }

  Result<Conn> outcome() {
    if (winner_) return std::move(*winner_);
    return std::unexpected(Error(cause_, "dial", blamed_).with_host(plan_.host));
  }

 private:
  struct Answer {
    Rank family;
    Result<Addresses> addresses;
  };
  struct Attempt {
    Address address;
    Result<Conn> conn;
  };
  using Report = std::variant<Answer, Attempt>;

  Task<> look_up(Rank family) const {
    ResolveOptions options{.family = plan_.families[family], .resolver = plan_.resolver};
    Result<Addresses> addresses = co_await resolve(plan_.host, plan_.port, std::move(options));
    (void)co_await reports_.send(Answer{family, std::move(addresses)});
  }

  Task<> attempt(Address address) const {
    Result<Conn> conn = co_await plan_.connect(address);
    (void)co_await reports_.send(Attempt{address, std::move(conn)});
  }

  void start_attempt(Group& group) {
    group.go(attempt(attempts_.emplace_back(candidates_.take())));
    has_begun_ = true;
    next_attempt_ = attempt_delay;
  }

  void note(Answer answer) {
    --lookups_;
    if (answer.addresses) {
      candidates_.add(answer.family, *answer.addresses);
    } else if (const Error& error = answer.addresses.error(); error != Errc::host_not_found) {
      consider(Weight::failed_lookup, error.code(), Address());
    }
    if (has_begun_) return;
    const bool awaits_preferred = answer.family != preferred && lookups_ != 0;
    next_attempt_ = awaits_preferred ? Deadline(resolution_delay) : Deadline(Clock::now());
  }

  void note(Attempt attempt) {
    std::erase(attempts_, attempt.address);
    if (attempt.conn) {
      winner_ = std::move(*attempt.conn);
      return;
    }
    consider(weight_of_attempt(attempt.conn.error()), attempt.conn.error().code(), attempt.address);
    next_attempt_ = Clock::now();
  }

  /// Among equals, the first stands.
  void consider(Weight weight, std::error_code cause, const Address& address) noexcept {
    if (weight <= weight_) return;
    weight_ = weight;
    cause_ = cause;
    blamed_ = address;
  }

  /// The caller's cancellation, which has reached the group's tasks too.
  void give_up(const Error& interruption) noexcept {
    cause_ = interruption.code();
    blamed_ = attempts_.empty() ? Address() : attempts_.front();
  }

  const RacePlan& plan_;
  const Channel<Report> reports_;

  // For `run`.
  std::size_t lookups_ = 0;  // Under way.
  Addresses attempts_;       // Under way, the oldest first.
  Candidates candidates_;
  Deadline next_attempt_;
  bool has_begun_ = false;
  std::optional<Conn> winner_;
  Weight weight_ = Weight::no_address;
  std::error_code cause_ = Errc::host_not_found;
  Address blamed_;
};

}  // namespace

Task<Result<Conn>> race_to_connect(RacePlan plan) {
  ConnectionRace race(plan);
  // The group can fail only by the caller's cancellation, which the race has seen or has beaten.
  (void)co_await with_group([&race](Group& group) { return race.run(group); });
  co_return race.outcome();
}

}  // namespace netpark::detail
