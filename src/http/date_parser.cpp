// `std::get_time` will not do: what it lets pass differs between standard libraries, and it has a
// century of its own for a year of two digits.

#include "http/date_parser.hpp"

#include <array>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "http/date.hpp"

namespace netpark::http {
namespace {

namespace chrono = std::chrono;

constexpr std::array<std::string_view, 3> forms = {
    "%a, %d %b %Y %H:%M:%S GMT", "%A, %d-%b-%y %H:%M:%S GMT", "%a %b %e %H:%M:%S %Y"};

/// Matches a text against one form. Each `take` consumes what it finds, or gives false.
class DateReader {
 public:
  DateReader(std::string_view text, chrono::sys_seconds now) noexcept : rest_(text), now_(now) {}

  std::optional<chrono::sys_seconds> read(std::string_view form) noexcept {
    while (!form.empty()) {
      const bool is_field = form.starts_with('%');
      if (!(is_field ? take_field(form[1]) : take(form.substr(0, 1)))) return std::nullopt;
      form.remove_prefix(is_field ? 2 : 1);
    }
    const chrono::month_day day(chrono::month(month_index_ + 1), chrono::day(day_));
    const chrono::seconds time((hour_ * 60 + minute_) * 60 + second_);
    const chrono::year_month_day date = full_year(day, time) / day;
    if (!rest_.empty() || !date.ok() || hour_ > 23 || minute_ > 59 || second_ > 60) {
      return std::nullopt;
    }
    return chrono::sys_days(date) + time;
  }

 private:
  bool take_field(char letter) noexcept {
    unsigned weekday = 0;  // The date says it all.
    switch (letter) {
      case 'a':
        return take_name(day_names, 3, weekday);
      case 'A':
        return take_name(day_names, std::string_view::npos, weekday);
      case 'b':
        return take_name(month_names, 3, month_index_);
      case 'd':
        return take_digits(2, day_);
      case 'e':
        return take_digits(take(" ") ? 1 : 2, day_);
      case 'y':
        lacks_century_ = true;
        return take_digits(2, year_);
      case 'Y':
        return take_digits(4, year_);
      case 'H':
        return take_digits(2, hour_);
      case 'M':
        return take_digits(2, minute_);
      default:
        return take_digits(2, second_);
    }
  }

  bool take(std::string_view text) noexcept {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  bool take_name(std::span<const std::string_view> names, std::size_t letters,
                 unsigned& index) noexcept {
    for (index = 0; index < names.size(); ++index) {
      if (take(names[index].substr(0, letters))) return true;
    }
    return false;
  }

  bool take_digits(std::size_t count, unsigned& value) noexcept {
    const auto parsed = netpark::detail::parse_integer<unsigned>(rest_.substr(0, count));
    if (!parsed || rest_.size() < count) return false;
    rest_.remove_prefix(count);
    value = *parsed;
    return true;
  }

  [[nodiscard]] chrono::year full_year(chrono::month_day day, chrono::seconds time) const noexcept {
    const auto year = static_cast<int>(year_);
    if (!lacks_century_) return chrono::year(year);
    const auto midnight = chrono::floor<chrono::days>(now_);
    const chrono::year_month_day today(midnight);
    const bool is_later_in_year =
        std::pair(day, time) > std::pair(today.month() / today.day(), now_ - midnight);
    const int latest = static_cast<int>(today.year()) + (is_later_in_year ? 49 : 50);
    return chrono::year(latest - ((latest - year) % 100));
  }

  std::string_view rest_;
  chrono::sys_seconds now_;
  unsigned year_ = 0;
  bool lacks_century_ = false;
  unsigned month_index_ = 0;
  unsigned day_ = 0;
  unsigned hour_ = 0;
  unsigned minute_ = 0;
  unsigned second_ = 0;
};

}  // namespace

std::optional<chrono::sys_seconds> parse_date(std::string_view text,
                                              chrono::sys_seconds now) noexcept {
  for (const std::string_view form : forms) {
    if (const auto time = DateReader(text, now).read(form)) return time;
  }
  return std::nullopt;
}

}  // namespace netpark::http
