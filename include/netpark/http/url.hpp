#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace netpark::http {

/// Writes all but letters, digits and `-._~` as `%XX`, so that `text` stays one segment of a path,
/// or one name or value of a query.
[[nodiscard]] std::string percent_encode(std::string_view text);
/// No value if a `%` is not followed by two hexadecimal digits.
[[nodiscard]] std::optional<std::string> percent_decode(std::string_view text);

/// The one spelling of a path, in which only what needs an escape has one: `/%61%2fb` gives
/// `/a%2Fb`. It does not resolve `..`. No value where `percent_decode` has none.
[[nodiscard]] std::optional<std::string> canonical_path(std::string_view path);

/// The first value for `name` in a query or a form, `a=1&b=x+y`, decoded. As in a browser, a `%`
/// that is no escape stands for itself.
[[nodiscard]] std::optional<std::string> form_value(std::string_view form, std::string_view name);

struct FormField {
  std::string name;
  std::string value;

  friend bool operator==(const FormField&, const FormField&) = default;
};

/// All of them, in order, decoded in the same way: for names that repeat, or are many.
[[nodiscard]] std::vector<FormField> form_fields(std::string_view form);

}  // namespace netpark::http
