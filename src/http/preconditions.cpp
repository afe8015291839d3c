#include "http/preconditions.hpp"

#include "http/date_parser.hpp"
#include "http/syntax.hpp"

namespace netpark::http {
namespace {

using std::chrono::sys_seconds;

enum class Comparison : std::uint8_t { strong, weak };

/// A tag may hold a comma, but no quote. The list ends where it is malformed.
bool has_tag(std::string_view list, std::string_view tag, Comparison comparison) noexcept {
  if (tag.starts_with("W/") && comparison == Comparison::weak) tag.remove_prefix(2);
  for (;;) {
    list.remove_prefix(std::min(list.find_first_not_of(", \t"), list.size()));
    const bool is_weak = list.starts_with("W/");
    if (is_weak) list.remove_prefix(2);
    const std::size_t end = list.find('"', 1);
    if (!list.starts_with('"') || end == std::string_view::npos) return false;
    if (list.substr(0, end + 1) == tag && (!is_weak || comparison == Comparison::weak)) return true;
    list.remove_prefix(end + 1);
  }
}

/// Whether any field called `name` matches `tag`. No value if there is no such field.
std::optional<bool> matches(const Headers& request, std::string_view name, std::string_view tag,
                            Comparison comparison) noexcept {
  std::optional<bool> outcome;
  for (const Header& field : request) {
    if (!equals_ignoring_case(field.name, name)) continue;
    if (field.value == "*" || has_tag(field.value, tag, comparison)) return true;
    outcome = false;
  }
  return outcome;
}

/// No value unless there is just one date called `name`, and one to compare it with.
std::optional<bool> has_changed_since(const Headers& request, std::string_view name,
                                      const Validators& current, sys_seconds now) noexcept {
  std::optional<sys_seconds> date;
  int count = 0;
  for (const Header& field : request) {
    if (!equals_ignoring_case(field.name, name)) continue;
    date = parse_date(field.value, now);
    ++count;
  }
  if (count != 1 || !date || !current.modified) return std::nullopt;
  return *current.modified > *date;
}

/// A date says nothing until its second is over, since the resource may change again within it.
bool is_same_version(std::string_view validator, const Validators& current,
                     sys_seconds now) noexcept {
  if (validator.starts_with('"')) return validator == current.entity_tag;
  return current.modified && *current.modified < now &&
         parse_date(validator, now) == current.modified;
}

}  // namespace

// The order is that of section 13.2.2: a date counts only where there is no tag to go by.
Verdict judge_preconditions(const Headers& request, const Validators& current,
                            sys_seconds now) noexcept {
  const bool is_expected =
      matches(request, "If-Match", current.entity_tag, Comparison::strong)
          .value_or(has_changed_since(request, "If-Unmodified-Since", current, now) != true);
  if (!is_expected) return Verdict::failed;

  const bool is_cached =
      matches(request, "If-None-Match", current.entity_tag, Comparison::weak)
          .value_or(has_changed_since(request, "If-Modified-Since", current, now) == false);
  if (is_cached) return Verdict::not_modified;

  const std::optional<std::string_view> validator = request.get("If-Range");
  return !validator || is_same_version(*validator, current, now) ? Verdict::send_range
                                                                 : Verdict::send_whole;
}

}  // namespace netpark::http
