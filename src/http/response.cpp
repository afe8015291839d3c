#include <netpark/http/response.hpp>

#include <stdexcept>
#include <string>

#include "http/header_lines.hpp"
#include "http/uri_syntax.hpp"

namespace netpark::http {
namespace {

constexpr std::string_view text_type_line = "Content-Type: text/plain; charset=utf-8\r\n";
constexpr std::string_view html_type_line = "Content-Type: text/html; charset=utf-8\r\n";
constexpr std::string_view json_type_line = "Content-Type: application/json\r\n";

[[noreturn, gnu::noinline]] void refuse_status(int status) {
  throw std::invalid_argument(std::to_string(status) + " is not the status of an HTTP response");
}

int checked(int status) {
  if (status != 101 && (status < 200 || status > 999)) refuse_status(status);
  return status;
}

}  // namespace

Response::Response(int status) : status_(checked(status)) {}

Response::Response(int status, std::string_view content_type, Content body)
    : status_(checked(status)), body_(std::move(body.bytes)) {
  if (!content_type.empty()) headers_.add("Content-Type", content_type);
}

Response::Response(const std::string_view* type_line, Content&& body, int status)
    : status_(checked(status)), body_(netpark::detail::FreshBuffer::take(body.bytes)) {
  HeaderLines::borrow(headers_, *type_line);
}

Response Response::text(Content body, int status) {
  return {&text_type_line, std::move(body), status};
}

Response Response::html(Content body, int status) {
  return {&html_type_line, std::move(body), status};
}

Response Response::json(Content body, int status) {
  return {&json_type_line, std::move(body), status};
}

Response Response::plain(int status) {
  return text(std::string(reason_phrase(status)) + '\n', status);
}

Response Response::redirect(std::string_view location, int status) {
  // Control characters stay, for `Headers` to refuse.
  static constexpr auto kept = CharacterSet::where([](std::size_t byte) {
    const auto letter = static_cast<char>(byte);
    return query_characters.contains(letter) || std::string_view("[]#").contains(letter) ||
           !text_characters.contains(letter);
  });
  return Response(status).with_header("Location", escaped_outside(kept, location));
}

Response Response::with_header(std::string_view name, std::string_view value) && {
  headers_.add(name, value);
  return std::move(*this);
}

Response Response::with_status(int status) && {
  status_ = checked(status);
  return std::move(*this);
}

}  // namespace netpark::http
