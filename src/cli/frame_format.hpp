#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <variant>

#include <netpark/io/framing.hpp>

namespace netpark::cli {

/// A value of `--framing`. By default it is `raw`.
class FrameFormat {
 public:
  /// Reads `raw`, `line`, `length` or `fixed:N`. Empty for anything else.
  [[nodiscard]] static std::optional<FrameFormat> parse(std::string_view text);

  /// Null for `raw`.
  [[nodiscard]] const Framing* framing() const;
  [[nodiscard]] bool is_line() const { return std::holds_alternative<Delimited>(framing_); }
  /// The N of `fixed:N`.
  [[nodiscard]] std::optional<std::size_t> fixed_size() const;

 private:
  std::variant<std::monostate, Delimited, LengthPrefixed, FixedSize> framing_;
};

}  // namespace netpark::cli
