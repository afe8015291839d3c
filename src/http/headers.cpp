#include <netpark/http/headers.hpp>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include "base/text.hpp"
#include "http/header_lines.hpp"
#include "http/syntax.hpp"
#include "io/message.hpp"

namespace netpark::http {
namespace {

using netpark::detail::Message;

constexpr std::array<std::string_view, 3> connection_fields = {"Connection", "Content-Length",
                                                               "Transfer-Encoding"};

void append_to(Buffer& lines, const Header& header) {
  const std::array<Bytes, 4> pieces = {header.name, ": ", header.value, crlf};
  Message(pieces).append_to(lines);
}

Buffer lines_without(const Headers& headers, std::string_view name) {
  Buffer kept;
  for (const Header& header : headers) {
    if (!equals_ignoring_case(header.name, name)) append_to(kept, header);
  }
  return kept;
}

void check(std::string_view name, std::string_view value) {
  if (!is_token(name)) {
    throw std::invalid_argument("'" + netpark::detail::escape_controls(name) +
                                "' is not the name of an HTTP header");
  }
  if (has_control(value)) {
    // The value may be a secret, so it is not repeated.
    throw std::invalid_argument("the value of the HTTP header " + std::string(name) +
                                " has a line break or another control character");
  }
}

}  // namespace

Headers::Iterator& Headers::Iterator::operator++() noexcept {
  std::string_view line = take_item(rest_, '\n');
  if (!line.empty()) line.remove_suffix(1);
  header_.name = take_item(line, ':');
  header_.value = trimmed(line);
  return *this;
}

Headers::Headers(std::initializer_list<Header> headers) {
  for (const Header& header : headers) add(header.name, header.value);
}

std::optional<std::string_view> Headers::get(std::string_view name) const noexcept {
  for (std::string_view rest = lines(); !rest.empty();) {
    // Few lines have a colon just there, so the others need not be taken apart.
    const bool may_match = rest.size() > name.size() && rest[name.size()] == ':';
    if (may_match && equals_ignoring_case(rest.substr(0, name.size()), name)) {
      if (const Header header = *Iterator(rest); header.name.size() == name.size())
        return header.value;
    }
    take_item(rest, '\n');
  }
  return std::nullopt;
}

std::vector<std::string_view> Headers::items(std::string_view name) const {
  std::vector<std::string_view> all;
  for (const Header& header : *this) {
    if (!equals_ignoring_case(header.name, name)) continue;
    for (ListReader list(header.value); const auto item = list.next();) all.push_back(*item);
  }
  return all;
}

bool Headers::lists(std::string_view name, std::string_view token) const noexcept {
  return std::ranges::any_of(*this, [&](const Header& header) {
    return equals_ignoring_case(header.name, name) && has_token(header.value, token);
  });
}

Buffer& Headers::own_lines() {
  if (constant_lines_ != nullptr) {
    const Bytes constant = *constant_lines_;
    Message({&constant, 1}).append_to(lines_);
    constant_lines_ = nullptr;
  }
  return lines_;
}

void Headers::add(std::string_view name, std::string_view value) {
  check(name, value);
  const auto is_named = [name](std::string_view field) {
    return equals_ignoring_case(name, field);
  };
  has_connection_fields_ |=
      is_named("Date") || is_named("Upgrade") || std::ranges::any_of(connection_fields, is_named);
  append_to(own_lines(), Header{name, value});
}

void Headers::set(std::string_view name, std::string_view value) {
  if (!get(name)) return add(name, value);
  Headers changed(lines_without(*this, name));
  changed.has_connection_fields_ = has_connection_fields_;
  changed.add(name, value);
  *this = std::move(changed);
}

void Headers::remove(std::string_view name) {
  if (!get(name)) return;
  lines_ = lines_without(*this, name);
  constant_lines_ = nullptr;
}

void HeaderLines::remove_connection_fields(Headers& headers) {
  constexpr std::string_view not_the_callers =
      "close, keep-alive, TE, Upgrade, Content-Length, Transfer-Encoding, Host, Date";
  std::string kept;
  for (const std::string_view option : headers.items("Connection")) {
    if (!is_token(option) || has_token(not_the_callers, option)) continue;
    kept.append(kept.empty() ? "" : ", ").append(option);
  }
  for (const std::string_view name : connection_fields) headers.remove(name);
  if (!kept.empty()) headers.add("Connection", kept);
}

}  // namespace netpark::http
