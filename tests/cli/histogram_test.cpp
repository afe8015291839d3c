#include "load/histogram.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <random>
#include <vector>

namespace netpark::cli {
namespace {

using std::chrono::nanoseconds;

TEST(Histogram, GivesZeroWhenEmpty) {
  const Histogram histogram;
  EXPECT_EQ(histogram.count(), 0U);
  EXPECT_EQ(histogram.percentile(99).count(), 0);
}

TEST(Histogram, HoldsTheExtremes) {
  Histogram histogram;
  histogram.record(nanoseconds::min());
  histogram.record(nanoseconds::max());
  EXPECT_EQ(histogram.percentile(50).count(), 0);
  EXPECT_EQ(histogram.percentile(100), nanoseconds::max());
}

TEST(Histogram, AgreesWithSortingAtEveryMagnitude) {
  std::mt19937_64 random(1);  // A fixed seed, so that a failure repeats.
  Histogram histogram;
  std::vector<nanoseconds> samples(10'000);
  for (nanoseconds& sample : samples) {
    const auto dropped_bits = 2 + (random() % 62);
    sample = nanoseconds(random() >> dropped_bits);
    histogram.record(sample);
  }
  std::ranges::sort(samples);

  EXPECT_EQ(histogram.count(), samples.size());
  for (std::size_t percent = 1; percent <= 100; ++percent) {
    const nanoseconds exact = samples[(samples.size() * percent / 100) - 1];
    const nanoseconds reported = histogram.percentile(static_cast<double>(percent));
    EXPECT_GE(reported, exact) << percent;
    EXPECT_LE(reported, exact + exact / 128) << percent;
  }
}

}  // namespace
}  // namespace netpark::cli
