#include "http/head.hpp"

#include <algorithm>
#include <limits>

#include <boost/beast/http/basic_parser.hpp>

#include "base/text.hpp"
#include "http/syntax.hpp"

namespace netpark::http {
namespace {

namespace beast = boost::beast;

/// What a head may be preceded by: some clients end a body with a line break too many.
constexpr std::size_t most_leading_bytes = 8;

std::string_view view_of(beast::string_view text) noexcept { return {text.data(), text.size()}; }

/// Beast checks the syntax. It lets through some heads that two parsers could frame in two ways, so
/// the fields that bear on that are judged here.
template <bool is_request>
class Parser final : public beast::http::basic_parser<is_request> {
 public:
  static std::expected<Head, int> parse(std::string_view text) {
    Parser parser(text);
    parser.skip(true);
    parser.header_limit(std::numeric_limits<std::uint32_t>::max());
    beast::error_code error;
    parser.put(boost::asio::const_buffer(text.data(), text.size()), error);
    if (error == beast::http::error::bad_version) return std::unexpected(parser.bad_version());
    if (error) return std::unexpected(400);
    if (const int fault = parser.conclude(); fault != 0) return std::unexpected(fault);
    return parser.head_;
  }

 private:
  using Text = beast::string_view;
  using Code = beast::error_code;
  using Field = beast::http::field;

  explicit Parser(std::string_view text) noexcept : text_(text) {}

  [[nodiscard]] int bad_version() const noexcept {
    std::string_view version = text_.substr(0, text_.find(crlf));
    take_item(version, ' ');  // The method.
    take_item(version, ' ');  // The target.
    return version.size() == 8 && version.starts_with("HTTP/") && version[6] == '.' ? 505 : 400;
  }

  void on_request_impl(beast::http::verb /*unused*/, Text method, Text target, int version,
                       Code& /*unused*/) override {
    head_.method = view_of(method);
    head_.target = view_of(target);
    head_.version = version;
  }

  void on_response_impl(int status, Text /*reason*/, int version, Code& /*unused*/) override {
    head_.status = status;
    head_.version = version;
  }

  void on_field_impl(Field field, Text /*name*/, Text field_value, Code& /*unused*/) override {
    const std::string_view value = view_of(field_value);
    switch (field) {
      case Field::host:
        head_.host = value;
        ++hosts_;
        break;
      case Field::connection:
        says_close_ |= has_token(value, "close");
        says_keep_alive_ |= has_token(value, "keep-alive");
        break;
      case Field::content_length:
        note_length(value);
        break;
      case Field::transfer_encoding:
        note_coding(value);
        break;
      case Field::expect:
        head_.expects_continue = equals_ignoring_case(value, "100-continue");
        if (is_request && !head_.expects_continue) fault_ = 417;
        break;
      default:
        break;
    }
  }

  void note_length(std::string_view value) noexcept {
    const auto length = netpark::detail::parse_integer<std::uint64_t>(value);
    if (!length) fault_ = 400;
    head_.body = {BodyShape::End::after_length, length.value_or(0)};
    ++framings_;
  }

  void note_coding(std::string_view value) noexcept {
    const bool ends_chunked =
        equals_ignoring_case(trimmed(value.substr(value.rfind(',') + 1)), "chunked");
    if (!ends_chunked || head_.version < 11) {
      fault_ = 400;
    } else if (value.contains(',') && fault_ == 0) {
      fault_ = has_token(value.substr(0, value.rfind(',')), "chunked") ? 400 : 501;
    }
    head_.body = {BodyShape::End::after_last_chunk};
    ++framings_;
  }

  int conclude() noexcept {
    if (framings_ > 1) return 400;
    if (fault_ != 0) return fault_;
    const std::size_t start = text_.find('\n') + 1;
    head_.field_lines = text_.substr(start, text_.size() - crlf.size() - start);
    head_.keeps_alive = !says_close_ && (head_.version >= 11 || says_keep_alive_);
    if constexpr (is_request) {
      head_.expects_continue &= head_.version >= 11;
      const bool has_its_host = hosts_ == 1 || (hosts_ == 0 && head_.version < 11);
      return has_its_host && is_host(head_.host) ? 0 : 400;
    } else {
      if (!status_allows_body(head_.status)) {
        head_.body = {};
      } else if (framings_ == 0) {
        head_.body.end = BodyShape::End::at_close;
        head_.keeps_alive = false;
      }
      return head_.status >= 100 ? 0 : 400;
    }
  }

  // Bodies do not come through here.
  void on_header_impl(Code& /*unused*/) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*unused*/,
                         Code& /*unused*/) override {}
  std::size_t on_body_impl(Text /*unused*/, Code& /*unused*/) override { return 0; }
  void on_chunk_header_impl(std::uint64_t /*unused*/, Text /*unused*/, Code& /*unused*/) override {}
  std::size_t on_chunk_body_impl(std::uint64_t /*unused*/, Text /*unused*/,
                                 Code& /*unused*/) override {
    return 0;
  }
  void on_finish_impl(Code& /*unused*/) override {}

  std::string_view text_;
  Head head_;
  int fault_ = 0;
  int hosts_ = 0;
  int framings_ = 0;
  bool says_close_ = false;
  bool says_keep_alive_ = false;
};

}  // namespace

Framing::Scan HeadFraming::scan(std::string_view bytes, std::uint64_t progress) const noexcept {
  std::size_t start = 0;
  while (start < most_leading_bytes && bytes.substr(start).starts_with(crlf)) start += crlf.size();
  const std::string_view rest = bytes.substr(start);
  if (rest.empty() || (rest == "\r" && start < most_leading_bytes)) return Scan::more();
  if (!is_token(rest.substr(0, 1))) return Scan::refuse();  // Such as TLS, on a plain port.

  // `progress` is never past a line break whose next two bytes have not been seen.
  for (std::size_t at = std::max<std::size_t>(progress, start);; ++at) {
    const std::size_t end = bytes.find('\n', at);
    if (std::min(end, bytes.size()) - start > limit()) return Scan::refuse(Errc::frame_too_large);
    const std::string_view next = end != std::string_view::npos ? bytes.substr(end + 1, 2) : "";
    // A bare line feed, or a folded line, would be read otherwise by some proxies.
    if (end != std::string_view::npos && bytes[end - 1] != '\r') return Scan::refuse();
    if (next.starts_with(' ') || next.starts_with('\t')) return Scan::refuse();
    if (next == crlf) return Scan::frame(start, end + 1 + crlf.size() - start);
    if (next.empty() || next == "\r") {
      return patient_ ? Scan::more(std::min(end, bytes.size()))
                      : Scan::refuse(Errc::unexpected_eof);
    }
    at = end;
  }
}

std::expected<Head, int> parse_request_head(std::string_view text) {
  return Parser<true>::parse(text);
}

std::expected<Head, int> parse_response_head(std::string_view text) {
  return Parser<false>::parse(text);
}

}  // namespace netpark::http
