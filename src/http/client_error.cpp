#include "http/client_error.hpp"

#include <string>
#include <utility>

#include <netpark/http/response.hpp>

#include "base/immortal.hpp"

namespace netpark::http {
namespace {

/// A code's low byte is its cause, and the rest is a status, or 0.
constexpr int status_shift = 8;

ClientErrc cause_in(int value) noexcept { return static_cast<ClientErrc>(value & 0xFF); }

const char* describe(ClientErrc cause) noexcept {
  switch (cause) {
    using enum ClientErrc;
    case invalid_url:
      return "invalid URL (expected SCHEME://HOST[:PORT][/PATH], with no space or control byte)";
    case unsupported_scheme:
      return "unsupported URL scheme (expected http or https, or for a WebSocket, ws or wss)";
    case credentials_in_url:
      return "the URL holds credentials (give an Authorization header instead)";
    case invalid_method:
      return "invalid or unsupported method, or a body that it cannot have";
    case invalid_header:
      return "a header is not valid here (a bad or second Host, a TE other than trailers, no "
             "Content-Type for the body of an OPTIONS, or one that the library writes)";
    case invalid_protocols:
      return "a subprotocol is not a token, or is there twice";
    case no_response:
      return "the server closed the connection without a response";
    case malformed_response:
      return "malformed HTTP response";
    case head_too_large:
      return "the response's head is larger than the limit";
    case too_many_interim_responses:
      return "too many 1xx responses";
    case unexpected_upgrade:
      return "the server switched protocols unasked";
    case too_many_redirects:
      return "too many redirects";
    case invalid_redirect:
      return "redirected to an invalid URL";
    case insecure_redirect:
      return "redirected from https to http";
    case upgrade_refused:
      return "the server refused the upgrade";
    case invalid_upgrade:
      return "the server's 101 is not a valid WebSocket handshake";
    case unexpected_protocol:
      return "the server chose a subprotocol that was not offered";
    case unexpected_extension:
      return "the server chose an extension, or terms for one, that were not offered";
  }
  return "unknown error";
}

class Category final : public std::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return "netpark.http"; }

  [[nodiscard]] std::string message(int value) const override {
    std::string text = describe(cause_in(value));
    if (const int status = value >> status_shift; status != 0) {
      text += " with " + std::to_string(status);
      if (const auto phrase = reason_phrase(status); !phrase.empty()) (text += ' ') += phrase;
    }
    return text;
  }

  [[nodiscard]] std::error_condition default_error_condition(int value) const noexcept override {
    return cause_in(value);
  }
};

const Category& category() noexcept { return netpark::detail::immortal<Category>(); }

}  // namespace

std::error_condition make_error_condition(ClientErrc cause) noexcept {
  return {std::to_underlying(cause), category()};
}

std::error_code make_error_code(ClientErrc cause) noexcept {
  return {std::to_underlying(cause), category()};
}

std::error_code refusal_with(int status) noexcept {
  return {status << status_shift | std::to_underlying(ClientErrc::upgrade_refused), category()};
}

std::optional<int> status_of(const Error& error) noexcept {
  const int status = error.code().value() >> status_shift;
  return error == ClientErrc::upgrade_refused && status != 0 ? std::optional(status) : std::nullopt;
}

}  // namespace netpark::http
