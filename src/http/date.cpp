#include "http/date.hpp"

#include <array>
#include <ctime>

namespace netpark::http {

std::string format_date(std::chrono::sys_seconds time) {
  using namespace std::chrono;
  const sys_days day = floor<days>(time);
  const year_month_day date(day);
  const hh_mm_ss clock(time - day);
  std::string text = "Sun, 00 Jan 0000 00:00:00 GMT";
  const auto put_digits = [&text](std::size_t start, std::size_t count, auto number) {
    for (auto rest = static_cast<unsigned>(number); count != 0; rest /= 10) {
      text[start + --count] = static_cast<char>('0' + (rest % 10));
    }
  };
  day_names[weekday(day).iso_encoding() - 1].copy(text.data(), 3);
  put_digits(5, 2, date.day());
  month_names[static_cast<unsigned>(date.month()) - 1].copy(text.data() + 8, 3);
  put_digits(12, 4, static_cast<int>(date.year()));
  put_digits(17, 2, clock.hours().count());
  put_digits(20, 2, clock.minutes().count());
  put_digits(23, 2, clock.seconds().count());
  return text;
}

namespace {

struct DateCache {
  [[gnu::noinline]] void move_to(std::time_t now) {
    const std::chrono::sys_seconds time{std::chrono::seconds(now)};
    ("Date: " + format_date(time) + "\r\n").copy(line.data(), line.size());
    second = now;
  }

  std::time_t second = 0;
  std::array<char, 37> line{};
};

}  // namespace

std::string_view date_line() {
  [[gnu::tls_model("initial-exec")]] constinit thread_local DateCache cache;
  // It reads the coarse clock, which costs a tenth of `system_clock`.
  if (const std::time_t now = std::time(nullptr); now != cache.second) cache.move_to(now);
  return {cache.line.data(), cache.line.size()};
}

}  // namespace netpark::http
