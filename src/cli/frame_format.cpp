#include "frame_format.hpp"

#include "quantities.hpp"

namespace netpark::cli {

std::optional<FrameFormat> FrameFormat::parse(std::string_view text) {
  constexpr std::string_view fixed = "fixed:";
  FrameFormat format;
  if (text == "line") {
    format.framing_ = Delimited("\n");
  } else if (text == "length") {
    format.framing_ = LengthPrefixed();
  } else if (text.starts_with(fixed)) {
    const auto size = parse_size(text.substr(fixed.size()));
    if (!size || *size == 0 || *size > default_frame_limit) return std::nullopt;
    format.framing_ = FixedSize(*size);
  } else if (text != "raw") {
    return std::nullopt;
  }
  return format;
}

const Framing* FrameFormat::framing() const {
  if (const auto* line = std::get_if<Delimited>(&framing_)) return line;
  if (const auto* length = std::get_if<LengthPrefixed>(&framing_)) return length;
  return std::get_if<FixedSize>(&framing_);
}

std::optional<std::size_t> FrameFormat::fixed_size() const {
  const auto* fixed = std::get_if<FixedSize>(&framing_);
  return fixed == nullptr ? std::nullopt : std::optional(fixed->limit());
}

}  // namespace netpark::cli
