#include <netpark/base/error.hpp>

#include <cctype>
#include <ostream>

#include <netpark/base/address.hpp>
#include <netpark/base/detail/pool.hpp>

#include "base/immortal.hpp"
#include "base/os.hpp"
#include "base/text.hpp"

namespace netpark {
namespace {

class Category final : public std::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return "netpark"; }

  [[nodiscard]] std::string message(int value) const override {
    switch (static_cast<Errc>(value)) {
      case Errc::eof:
        return "end of stream";
      case Errc::closed:
        return "closed";
      case Errc::timeout:
        return "timed out";
      case Errc::cancelled:
        return "cancelled";
      case Errc::missing_port:
        return "missing port in address (expected HOST:PORT)";
      case Errc::invalid_port:
        return "invalid port in address (expected a number from 0 to 65535)";
      case Errc::invalid_host:
        return "invalid host in address (expected an IPv4 address, [an IPv6 address] or localhost)";
      case Errc::host_not_found:
        return "no such host";
      case Errc::unexpected_eof:
        return "the stream ended in the middle of a message";
      case Errc::frame_too_large:
        return "frame is larger than the limit";
      case Errc::invalid_frame:
        return "invalid frame";
      case Errc::outbox_full:
        return "the peer is not keeping up with what is sent to it";
      case Errc::invalid_name:
        return "invalid host (expected a name, an IPv4 address or [an IPv6 address])";
      case Errc::lookup_unanswered:
        return "temporary failure in name resolution";
      case Errc::lookup_failed:
        return "permanent failure in name resolution";
      case Errc::too_many_lookups:
        return "too many names are waiting to be looked up";
    }
    return "unknown error";
  }

  [[nodiscard]] std::error_condition default_error_condition(int value) const noexcept override {
    switch (static_cast<Errc>(value)) {
      case Errc::timeout:
        return std::errc::timed_out;
      case Errc::cancelled:
        return std::errc::operation_canceled;
      case Errc::missing_port:
      case Errc::invalid_port:
      case Errc::invalid_host:
      case Errc::invalid_name:
        return std::errc::invalid_argument;
      case Errc::frame_too_large:
        return std::errc::message_size;
      default:
        return {value, *this};
    }
  }
};

/// The system's messages are sentences; ours end a line. An acronym keeps its capitals.
std::string uncapitalised(std::string text) {
  if (text.size() > 1 && std::islower(static_cast<unsigned char>(text[1])) != 0) {
    text[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(text[0])));
  }
  return text;
}

}  // namespace

std::error_code make_error_code(Errc cause) noexcept {
  return {static_cast<int>(cause), detail::immortal<Category>()};
}

struct Error::Details : detail::pool::Allocated {
  std::error_code cause;
  const char* operation = "";
  Address address;
  std::size_t transferred = 0;
  std::string host;
};

Error::Error(std::error_code cause, const char* operation, Address address, std::size_t transferred)
    : details_(new Details{{}, cause, operation, address, transferred, {}}) {}

Error::Error(std::error_code cause, const char* operation) : Error(cause, operation, {}) {}
Error::Error(std::errc cause, const char* operation) : Error(make_error_code(cause), operation) {}
Error::Error(Errc cause, const char* operation) : Error(make_error_code(cause), operation) {}
Error::Error(const Error& other) : details_(new Details(other.details())) {}

void Error::release() noexcept { delete details_; }

const Error::Details& Error::details() const noexcept {
  return details_ != nullptr ? *details_ : detail::immortal<Details>();  // Moved from.
}

std::error_code Error::code() const noexcept { return details().cause; }
std::string_view Error::operation() const noexcept { return details().operation; }
const Address& Error::address() const noexcept { return details().address; }
std::string_view Error::host() const noexcept { return details().host; }
std::size_t Error::transferred() const noexcept { return details().transferred; }

std::string Error::message() const {
  std::string text(operation());
  std::string place = address().to_string();
  if (!host().empty()) {
    place = detail::escape_controls(host()) + (place.empty() ? "" : " (" + place + ')');
  }
  if (!place.empty()) text += text.empty() ? place : ' ' + place;
  if (!text.empty()) text += ": ";
  return text + uncapitalised(detail::os::describe(code()));
}

Error Error::with_host(std::string_view host) const {
  Error named(*this);
  named.details_->host = host;
  return named;
}

std::ostream& operator<<(std::ostream& out, const Error& error) { return out << error.message(); }

}  // namespace netpark
