#include "http/client_wire.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include <netpark/tls/handshake.hpp>

#include "http/client_error.hpp"
#include "http/header_lines.hpp"
#include "http/uri_syntax.hpp"
#include "io/message.hpp"
#include "io/stream.hpp"

namespace netpark::http {
namespace {

constexpr int most_interim_responses = 8;

std::error_code in_terms_of_http(std::error_code cause, const Conn& conn) noexcept {
  if (cause == Errc::invalid_frame) return make_error_code(ClientErrc::malformed_response);
  if (cause == Errc::frame_too_large) return make_error_code(ClientErrc::head_too_large);
  const bool has_ended = cause == Errc::eof || means_peer_has_gone(cause);
  return has_ended && !netpark::detail::stream_of(conn)->has_buffered_input()
             ? make_error_code(ClientErrc::no_response)
             : cause;
}

/// A server may refuse a folded line, but a client has to join it (RFC 9112, section 5.2).
void unfold(Buffer& head) noexcept {
  const std::string_view text = head.view();
  for (std::size_t end = text.find(crlf); end != std::string_view::npos;
       end = text.find(crlf, end + 1)) {
    const std::string_view next = text.substr(end + crlf.size());
    if (next.starts_with(' ') || next.starts_with('\t')) {
      std::fill_n(head.data() + end, crlf.size(), std::byte{' '});
    }
  }
}

/// The part of `whole` that `part` is a view of.
Buffer narrowed_to(Buffer whole, std::string_view part) noexcept {
  whole.remove_prefix(static_cast<std::size_t>(part.data() - whole.view().data()));
  whole.remove_suffix(whole.size() - part.size());
  return whole;
}

}  // namespace

Task<Result<Conn>> connect_to(const Origin& origin, const tls::ClientContext& context,
                              const DialOptions& options) {
  // To `dial`, `unix:80` is the path of a socket. Names know no case, but that prefix does.
  const std::string address =
      (origin.host == "unix" ? "UNIX" : origin.host) + ':' + std::to_string(origin.port);
  return origin.is_secure ? tls::dial(address, context, options) : netpark::dial(address, options);
}

bool means_peer_has_gone(std::error_code cause) noexcept {
  return cause == std::errc::connection_reset || cause == std::errc::connection_aborted ||
         cause == std::errc::broken_pipe || cause == std::errc::not_connected ||
         cause == tls::Errc::truncated;
}

bool has_valid_host(const Headers& headers) noexcept {
  bool has_one = false;
  for (const Header& header : headers) {
    if (!equals_ignoring_case(header.name, "Host")) continue;
    if (std::exchange(has_one, true) || !is_host_and_port(header.value)) return false;
  }
  return true;
}

Buffer encode_request_head(std::string_view method, const Url& url, const Headers& headers,
                           std::string_view own_lines) {
  const std::optional<std::string_view> given_host = headers.get("Host");
  const std::string host = given_host ? std::string(*given_host) : url.origin.authority();
  Headers others;  // `Host` goes first.
  if (given_host) (others = headers).remove("Host");
  const std::string_view agent = headers.get("User-Agent") ? "" : "User-Agent: netpark\r\n";
  const std::array<Bytes, 10> pieces = {
      method,    " ",  url.target, " HTTP/1.1\r\nHost: ",
      host,      crlf, agent,      HeaderLines::of(given_host ? others : headers),
      own_lines, crlf};
  Buffer head;
  netpark::detail::Message(pieces).append_to(head);
  return head;
}

Task<std::expected<ReceivedHead, std::error_code>> read_response_head(const Conn& conn,
                                                                      std::size_t limit,
                                                                      std::string_view method) {
  const HeadFraming framing(limit, true);
  for (int interim = 0; interim <= most_interim_responses; ++interim) {
    Result<Buffer> text = co_await conn.read_frame(framing);
    if (!text) co_return std::unexpected(in_terms_of_http(text.error().code(), conn));
    unfold(*text);
    const std::expected<Head, int> head = parse_response_head(text->view(), method);
    if (!head) co_return fault(ClientErrc::malformed_response);
    if (head->status >= 200 || head->status == 101) {
      co_return ReceivedHead{*head,
                             HeaderLines::adopt(narrowed_to(std::move(*text), head->field_lines))};
    }
  }
  co_return fault(ClientErrc::too_many_interim_responses);
}

std::unexpected<Error> failure_at(const Origin& origin, const char* operation,
                                  std::error_code cause) {
  return std::unexpected(Error(cause, operation).with_host(origin.authority()));
}

}  // namespace netpark::http
