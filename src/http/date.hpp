#pragma once

#include <array>
#include <chrono>
#include <string>
#include <string_view>

namespace netpark::http {

inline constexpr std::array<std::string_view, 7> day_names = {
    "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};
inline constexpr std::array<std::string_view, 12> month_names = {
    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};

/// `Sun, 06 Nov 1994 08:49:37 GMT`, whatever the locale.
std::string format_date(std::chrono::sys_seconds time);

/// The `Date` header for now, with its line break. The view lasts until the task next waits.
std::string_view date_line();

}  // namespace netpark::http
