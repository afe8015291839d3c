// `std::get_time` will not do: what it lets pass differs between standard libraries, and it has a
// century of its own for a year of two digits.

#include "http/date_parser.hpp"

#include <array>
#include <span>

#include "base/text.hpp"

namespace netpark::http {
namespace {

namespace chrono = std::chrono;

constexpr std::array<std::string_view, 3> forms = {
    "%a, %d %b %Y %H:%M:%S GMT", "%A, %d-%b-%y %H:%M:%S GMT", "%a %b %e %H:%M:%S %Y"};
constexpr std::array<std::string_view, 7> day_names = {
    "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};
constexpr std::array<std::string_view, 12> month_names = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                                          "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};

/// Matches a text against one form. Each `take` consumes what it finds, or gives false.
class DateReader {
 public:
  DateReader(std::string_view text, chrono::year this_year) noexcept
      : rest_(text), this_year_(this_year) {}

  std::optional<chrono::sys_seconds> read(std::string_view form) noexcept {
    while (!form.empty()) {
      const bool is_field = form.starts_with('%');
      if (!(is_field ? take_field(form[1]) : take(form.substr(0, 1)))) return std::nullopt;
      form.remove_prefix(is_field ? 2 : 1);
    }
    const chrono::year_month_day date(chrono::year(static_cast<int>(year_)),
                                      chrono::month(month_index_ + 1), chrono::day(day_));
    if (!rest_.empty() || !date.ok() || hour_ > 23 || minute_ > 59 || second_ > 60) {
      return std::nullopt;
    }
    return chrono::sys_days(date) + chrono::seconds((hour_ * 60 + minute_) * 60 + second_);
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
        return take_short_year();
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

  bool take_short_year() noexcept {
    if (!take_digits(2, year_)) return false;
    const auto latest = static_cast<unsigned>(static_cast<int>(this_year_) + 50);
    year_ = latest - (latest - year_) % 100;
    return true;
  }

  std::string_view rest_;
  chrono::year this_year_;
  unsigned year_ = 0;
  unsigned month_index_ = 0;
  unsigned day_ = 0;
  unsigned hour_ = 0;
  unsigned minute_ = 0;
  unsigned second_ = 0;
};

}  // namespace

std::optional<chrono::sys_seconds> parse_date(std::string_view text,
                                              chrono::sys_seconds now) noexcept {
  const chrono::year_month_day today(chrono::floor<chrono::days>(now));
  for (const std::string_view form : forms) {
    if (const auto time = DateReader(text, today.year()).read(form)) return time;
  }
  return std::nullopt;
}

}  // namespace netpark::http
