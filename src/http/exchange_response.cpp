#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

#include <netpark/base/log.hpp>

#include "http/date.hpp"
#include "http/exchange.hpp"
#include "http/header_lines.hpp"
#include "http/patience.hpp"
#include "runtime/describe.hpp"

namespace netpark::http {
namespace {

/// A body that its handler has left unread is skipped up to this size. Past it, a new connection
/// costs less.
constexpr std::uint64_t largest_skipped_body = std::uint64_t{256} * 1024;

}  // namespace

void Exchange::log_throw(const std::exception_ptr& exception) const noexcept {
  try {
    // The query is left out, since it may hold a secret.
    log(LogLevel::error, "the handler of " + std::string(method_) + ' ' + std::string(path_) +
                             " from " + conn().remote_address().to_string() +
                             " threw: " + netpark::detail::describe(exception));
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the client is still told.
  }
}

bool Exchange::can_skip_body() const noexcept {
  return body_.is_done() || (body_fault_ == 0 && !owes_continue_ &&
                             body_.left().value_or(UINT64_MAX) <= largest_skipped_body);
}

bool Exchange::has_body(const Response& response) const noexcept {
  return status_allows_body(response.status()) && response.status() != 205 && method_ != "HEAD";
}

bool Exchange::is_streamed(const Response& response) const noexcept {
  return response.source_ && has_body(response);
}

/// What goes out in the place of a 101, if that may not (RFC 9110, section 7.8).
std::optional<Response> Exchange::objection_to_switch(const Response& response) const {
  const std::optional<std::string_view> protocols = response.headers().get("Upgrade");
  if (!response.successor_ || !protocols) {
    log_throw(std::make_exception_ptr(std::logic_error(
        "a response of 101 must come from Response::take_over, and have an Upgrade header")));
    return Response::plain(500);
  }
  for (ListReader list(*protocols); const auto protocol = list.next();) {
    if (version_ < 11 || !headers_.lists("Upgrade", *protocol)) {
      return Response::plain(426).with_header("Upgrade", *protocols);
    }
  }
  return std::nullopt;
}

/// The response that goes out. `answer` is the handler's, unless that threw.
Response& Exchange::settle(std::optional<Response>& answer) {
  if (answer && answer->status() == 101) {
    if (auto objection = objection_to_switch(*answer)) answer = std::move(objection);
  }
  if (body_fault_ != 0 && (!answer || answer->status() != body_fault_)) {
    return answer.emplace(Response::plain(body_fault_));
  }
  if (!answer) return answer.emplace(Response::plain(500));
  // The successor would take the body's bytes for its own.
  if (answer->successor_ && !body_.is_done()) return answer.emplace(Response::plain(400));
  if (is_streamed(*answer)) {
    // It may yet read the request, and an invitation would then land inside its own body.
    invite_body();
    if (std::exchange(owes_continue_, false)) keeps_alive_ = false;
  }
  return *answer;
}

/// It also decides whether the connection stays. A second call gives the same.
ResponseHead Exchange::head_of(Response& response) {
  ResponseHead head(response.status());
  Headers& fields = response.headers();
  const bool is_unusual = HeaderLines::may_have_connection_fields(fields);
  if (is_unusual) {
    if (fields.lists("Connection", "close")) keeps_alive_ = false;
    HeaderLines::remove_connection_fields(fields);
  }
  if (!is_unusual || !fields.get("Date")) head.add(date_line());
  if (response.status() == 101 || (is_unusual && fields.get("Upgrade"))) {
    head.add("Connection: Upgrade\r\n");
  }
  if (response.status() == 101) return head;

  // A streamed response may yet read the request.
  if (response.successor_ || serving_.is_stopping() ||
      (!is_streamed(response) && !can_skip_body())) {
    keeps_alive_ = false;
  }
  if (status_allows_body(response.status()) && !response.successor_) {
    if (response.status() == 205) {
      head.add_length(0);
    } else if (!response.source_) {
      // The length is that of a GET's body, which a handler of HEAD may not have made.
      if (!response.body_.empty() || method_ != "HEAD") head.add_length(response.body_.size());
    } else if (response.length_) {
      head.add_length(*response.length_);
    } else if (version_ >= 11) {
      head.add("Transfer-Encoding: chunked\r\n");
    } else {
      keeps_alive_ = false;
    }
  }
  if (!keeps_alive_) {
    head.add("Connection: close\r\n");
  } else if (version_ < 11) {
    head.add("Connection: keep-alive\r\n");
  }
  return head;
}

std::array<Bytes, 4> Exchange::pieces_of(const ResponseHead& head,
                                         const Response& response) const noexcept {
  return {head.view(), HeaderLines::of(response.headers()), crlf,
          has_body(response) ? Bytes(response.body()) : Bytes()};
}

// The usual request has no body, a plain function for its handler, and a small response. It needs
// no coroutine, and no watch on its client.
std::variant<Exchange::Next, Task<Exchange::Next>> Exchange::answer(const Handler& handler) {
  try {
    const Handler& chosen = handler.choose(*this);
    if (chosen.call_plainly_ == nullptr || !body_.is_done()) return run(&chosen, std::nullopt);
    Response response = chosen.call_plainly_(chosen.function_.get(), *this);
    if (!response.source_ && response.status() != 101) {
      const ResponseHead lines = head_of(response);
      if (try_send(conn(), pieces_of(lines, response))) return next_after(response);
    }
    return run(nullptr, std::move(response));
  } catch (...) {
    log_throw(std::current_exception());
  }
  return run(nullptr, std::nullopt);
}

/// With no `handler`, that has been called already, and has given `answer` or thrown.
Task<Exchange::Next> Exchange::run(const Handler* handler, std::optional<Response> answer) {
  Next next = Next::reset;
  watch_.begin(body_.is_done());  // Nothing may throw until it has ended.
  try {
    if (handler != nullptr) answer.emplace(co_await (*handler)(*this));
  } catch (...) {
    if (body_fault_ == 0) log_throw(std::current_exception());
  }
  try {
    Response& response = settle(answer);
    const ResponseHead lines = head_of(response);
    if (!is_streamed(response) && try_send(conn(), pieces_of(lines, response))) {
      next = next_after(response);
    } else {
      next = co_await send_slowly(lines, response);
    }
  } catch (...) {
    log_throw(std::current_exception());
  }
  if (watch_.end()) co_await watch_.join();

  if (next == Next::request && !body_.is_done()) next = co_await skip_body();
  co_return next;
}

Task<Exchange::Next> Exchange::send_slowly(const ResponseHead& head, Response& response) {
  const std::array<Bytes, 4> pieces = pieces_of(head, response);
  if (!try_send(conn(), pieces)) {
    if (!co_await send(conn(), pieces, options_.write_timeout)) co_return Next::reset;
  }
  if (!is_streamed(response)) co_return next_after(response);
  if (co_await stream_body(response)) co_return next_after(response);
  // A close shows that a body is broken, unless it is what ends that body.
  const bool has_framing = version_ >= 11 || response.length_;
  co_return (has_framing && check_cancellation()) ? Next::close : Next::reset;
}

/// False if the body is broken.
Task<bool> Exchange::stream_body(Response& response) {
  BodyWriter writer(conn(), response.length_, version_ >= 11, options_.write_timeout);
  writer.cancel_caller_on_failure();
  try {
    if (co_await response.source_->write_to(writer)) co_return writer.finish().has_value();
  } catch (...) {
    log_throw(std::current_exception());
  }
  co_return false;
}

Exchange::Next Exchange::next_after(Response& sent) noexcept {
  if (sent.successor_ && (sent.status() == 101 || method_ != "HEAD")) {
    successor_ = std::move(sent.successor_);
    return Next::successor;
  }
  if (keeps_alive_ && can_skip_body()) return Next::request;
  return body_.is_done() ? Next::close : Next::drain_and_close;
}

Task<Exchange::Next> Exchange::skip_body() {
  body_.set_limit(UINT64_MAX);
  const Result<Buffer> skipped = co_await body_.read_all(conn());
  co_return skipped ? Next::request : Next::close;
}

Exchange::Next Exchange::refuse(int status) {
  keeps_alive_ = false;
  Response response = status == 505
                          ? Response::text("Only HTTP/1.1 and HTTP/1.0 are spoken here.\n", status)
                          : Response::plain(status);
  const ResponseHead first_lines = head_of(response);
  (void)conn().try_write(pieces_of(first_lines, response), SIZE_MAX);
  return Next::drain_and_close;
}

Exchange::Next Exchange::refuse_unframed(const Error& error, std::string_view bytes) {
  bytes.remove_prefix(std::min(bytes.find_first_not_of(crlf), bytes.size()));
  note_method_of_refused(bytes);
  if (error == Errc::invalid_frame) return refuse(400);
  // A line break too many is no request. And a browser, which opens connections ahead of need,
  // would take a 408 for its next answer.
  if (bytes.empty()) return Next::close;
  if (error == Errc::frame_too_large) return refuse(status_for_oversized(bytes, options_.max_head));
  if (error == Errc::timeout) return refuse(408);
  return error == Errc::unexpected_eof ? refuse(400) : Next::close;
}

}  // namespace netpark::http
