#include <netpark/http/request.hpp>

#include <stdexcept>

#include <netpark/http/url.hpp>

#include "base/text.hpp"
#include "http/exchange.hpp"
#include "http/pattern.hpp"

namespace netpark::http {

std::string_view Request::query_string() const noexcept {
  std::string_view rest = target_;
  take_item(rest, '?');
  return rest;
}

std::optional<std::string> Request::query(std::string_view name) const {
  return form_value(query_string(), name);
}

std::optional<std::string_view> Request::cookie(std::string_view name) const noexcept {
  for (const Header& field : headers_) {
    if (!equals_ignoring_case(field.name, "Cookie")) continue;
    for (std::string_view list = field.value; !list.empty();) {
      std::string_view pair = take_item(list, ';');
      if (trimmed(take_item(pair, '=')) != name) continue;
      const std::string_view value = trimmed(pair);
      const bool is_quoted = value.size() >= 2 && value.starts_with('"') && value.ends_with('"');
      return is_quoted ? value.substr(1, value.size() - 2) : value;
    }
  }
  return std::nullopt;
}

std::string Request::param(std::string_view name) const {
  std::string_view rest = path_.substr(1);
  for (const std::string& text : pattern_) {
    const Segment segment = classify(text);
    const std::string_view matched = segment.kind == Segment::rest ? rest : take_item(rest, '/');
    if (segment.kind != Segment::literal && segment.name == name) {
      return percent_decode(matched).value_or("");  // The server has refused a bad escape.
    }
  }
  throw std::invalid_argument("the route has no {" + netpark::detail::escape_controls(name) + '}');
}

Task<Result<Buffer>> Request::read_body() {
  return static_cast<Exchange&>(*this).read_body_by(&BodyReader::read_all);
}

Task<Result<Buffer>> Request::read() {
  return static_cast<Exchange&>(*this).read_body_by(&BodyReader::read);
}

std::optional<std::uint64_t> Request::content_length() const noexcept {
  const BodyShape& shape = static_cast<const Exchange&>(*this).shape_;
  return shape.end == BodyShape::End::after_length ? std::optional(shape.length) : std::nullopt;
}

void Request::set_body_limit(std::uint64_t bytes) noexcept {
  static_cast<Exchange&>(*this).body_.set_limit(bytes);
}

}  // namespace netpark::http
