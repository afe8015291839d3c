#include "runtime/timer_wheel.hpp"

#include <cstdint>
#include <deque>
#include <map>
#include <random>

#include <gtest/gtest.h>

#include "runtime/home.hpp"

namespace netpark::detail {
namespace {

using namespace std::chrono_literals;

struct FakeTimer final : Timer {
  explicit FakeTimer(Clock::time_point expiry = {}) : Timer(expiry) {}
  void on_expiry() noexcept override { ++expiries; }

  int expiries = 0;
};

/// Applies the same random operations to a wheel and to a sorted map.
class TimerWheelModel : public ::testing::TestWithParam<unsigned> {
 protected:
  /// Of any magnitude up to 2^`bits` ns, so that every level is used and some expiries are equal.
  Clock::duration random_span(unsigned bits) {
    const std::uint64_t limit = std::uint64_t{1} << (random_() % bits);
    return Clock::duration(1 + static_cast<Clock::rep>(random_() % limit));
  }

  void insert(Clock::time_point expiry) {
    FakeTimer& timer = timers_.emplace_back(expiry);
    wheel_.insert(timer);
    model_.emplace(expiry, &timer);
  }

  /// Any but the `spared` earliest.
  void remove(std::size_t spared = 0) {
    if (model_.size() <= spared) return;
    const std::size_t place = spared + (random_() % (model_.size() - spared));
    const auto entry = std::next(model_.begin(), static_cast<long>(place));
    wheel_.remove(*entry->second);
    model_.erase(entry);
  }

  void expire(std::size_t most) {
    for (; most > 0; --most) {
      const bool is_due = !model_.empty() && model_.begin()->first <= now_;
      Timer* popped = nullptr;
      while (popped == nullptr && wheel_.next_expiry() <= now_) popped = wheel_.pop_expired(now_);
      ASSERT_EQ(popped, is_due ? model_.begin()->second : nullptr);
      if (!is_due) return;
      model_.erase(model_.begin());
    }
  }

  std::mt19937_64 random_{GetParam()};
  Clock::time_point now_;
  std::deque<FakeTimer> timers_;
  TimerWheel wheel_;
  std::multimap<Clock::time_point, Timer*> model_;
};

TEST_P(TimerWheelModel, ExpiresTimersInOrderAndNeverEarlyOrLate) {
  for (int step = 0; step < 10'000 && !HasFailure(); ++step) {
    const auto choice = random_() % 8;
    if (choice < 4) {
      insert(random_() % 50 == 0 ? Clock::time_point::max() : now_ + random_span(62));
    } else if (choice < 6) {
      remove();
    } else {
      now_ += random_span(GetParam() * 6);
      expire(random_() % 16);
    }
    const auto earliest = model_.empty() ? Clock::time_point::max() : model_.begin()->first;
    EXPECT_LE(wheel_.next_expiry(), earliest) << "at step " << step;
  }
  now_ = Clock::time_point::max() - 1ns;
  expire(model_.size() + 1);
}

TEST_P(TimerWheelModel, SpreadsACrowdedSlotInStepsWhileTimersComeAndGo) {
  const Clock::time_point first(1h);
  const auto insert_in_crowd = [&] { insert(first + 1ns + random_span(20)); };
  for (int timer = 0; timer < 5000; ++timer) insert_in_crowd();
  insert(first);
  now_ = first;
  int steps = 1;
  for (; wheel_.pop_expired(now_) == nullptr; ++steps) {
    ASSERT_LE(wheel_.next_expiry(), now_);
    for (int change = 0; change < 100; ++change) {
      insert_in_crowd();
      remove(1);
    }
  }
  EXPECT_EQ(steps, 5);
  model_.erase(first);
  now_ += 1s;
  expire(model_.size() + 1);
}

INSTANTIATE_TEST_SUITE_P(Seeds, TimerWheelModel, ::testing::Range(1U, 9U));

TEST(TimerWheel, ATimerInThePastIsDueAtOnceAndCanBeRemoved) {
  const Clock::time_point now(1h);
  TimerWheel wheel;
  FakeTimer punctual(now);
  wheel.insert(punctual);
  ASSERT_EQ(wheel.pop_expired(now), &punctual);

  FakeTimer removed(now - 2s);
  FakeTimer late(now - 1s);
  wheel.insert(removed);
  wheel.insert(late);
  wheel.remove(removed);
  EXPECT_LE(wheel.next_expiry(), now);
  EXPECT_EQ(wheel.pop_expired(now), &late);
  EXPECT_EQ(wheel.pop_expired(now), nullptr);
}

TEST(TimerWheel, ACrowdedSlotTakesFewerStepsIfTheyAreFarApart) {
  const auto steps_to_first_expiry = [](Clock::duration apart) {
    const Clock::time_point first(1h);
    TimerWheel wheel;
    std::deque<FakeTimer> timers;
    for (int later = 20'000; later >= 0; --later) {
      wheel.insert(timers.emplace_back(first + later * 1ns));
    }
    int steps = 1;
    while (wheel.pop_expired(first + steps * apart) == nullptr) ++steps;
    return steps;
  };
  EXPECT_EQ(steps_to_first_expiry(100us), 20);
  EXPECT_EQ(steps_to_first_expiry(5ms), 3);
}

TEST(Timer, OneThatIsMovedWhenDueFiresOnceAtItsNewTime) {
  const Clock::time_point now(1h);
  const Home::Lease home = Home::lease(nullptr, false);
  FakeTimer timer;
  home->arm(timer, now);
  ASSERT_TRUE(home->try_disarm(timer));
  home->arm(timer, now + 1s);
  home->fire_timers(now + 1s - 1ns);
  EXPECT_EQ(timer.expiries, 0);
  home->fire_timers(now + 1s);
  home->fire_timers(now + 2s);
  EXPECT_EQ(timer.expiries, 1);
  EXPECT_FALSE(home->try_disarm(timer));
}

}  // namespace
}  // namespace netpark::detail
