#include <utility>

#include <netpark/http/url.hpp>

#include "http/exchange.hpp"
#include "http/header_lines.hpp"
#include "http/request_target.hpp"
#include "http/uri_syntax.hpp"
#include "io/stream.hpp"

namespace netpark::http {

int Exchange::accept(Buffer&& text) {
  const std::expected<Head, int> head = parse_request_head(text.view());
  if (head) return accept(*head, text.view().data(), std::move(text));
  note_method_of_refused(text.view());
  return head.error();
}

std::optional<int> Exchange::accept_buffered() {
  Head head;
  Buffer text;
  const char* parsed = nullptr;
  const auto take_head = [&](netpark::detail::Inbox& inbox) {
    const std::string_view bytes = inbox.view();
    const bool is_parsed =
        parse_first_request_head(bytes, head) && head.size_in(bytes) <= options_.max_head;
    const Framing::Scan frame = is_parsed
                                    ? Framing::Scan::frame(0, head.size_in(bytes))
                                    : inbox.scan(HeadFraming(options_.max_head, false), false);
    if (!inbox.holds(frame) || !inbox.try_cut(frame, netpark::detail::Cut::payload, text))
      return false;
    if (is_parsed) parsed = bytes.data();
    return true;
  };
  if (!netpark::detail::Wait::may_skip_waiting() ||
      !netpark::detail::stream_of(conn())->try_inbox(take_head)) {
    return std::nullopt;
  }
  return parsed != nullptr ? accept(head, parsed, std::move(text)) : accept(std::move(text));
}

/// `head` has views of `parsed`, of which `text` may be a copy.
[[gnu::always_inline]] inline int Exchange::accept(const Head& head, const char* parsed,
                                                   Buffer&& text) {
  const auto kept = [parsed, start = text.view().data()](std::string_view part) {
    return std::string_view(start + (part.data() - parsed), part.size());
  };
  method_ = kept(head.method);
  path_ = target_ = kept(head.target);
  if (!head.host.empty()) host_ = kept(head.host);
  version_ = head.version;
  // The headers keep the whole head's memory alive, for the other views too.
  text.remove_prefix(static_cast<std::size_t>(head.field_lines.data() - parsed));
  text.remove_suffix(text.size() - head.field_lines.size());
  headers_ = HeaderLines::adopt(std::move(text));

  const bool is_plain_path = path_.starts_with('/') && path_characters.contains_all(path_);
  if (!is_plain_path || method_ == "CONNECT") {
    if (const int fault = accept_target(); fault != 0) return fault;
  }
  shape_ = head.body;
  if (shape_.end != BodyShape::End::after_length || shape_.length != 0) {
    body_ = BodyReader(shape_, options_.max_body, options_.body_timeout);
  }
  owes_continue_ = head.expects_continue && !body_.is_done();
  keeps_alive_ = head.keeps_alive;
  return 0;
}

/// 0, or the status that refuses it.
int Exchange::accept_target() {
  const auto target = split_target(method_, target_, options_.tls.has_value());
  if (!target) return target.error();
  if (!target->host.empty()) host_ = target->host;
  path_ = target->path;
  if (path_characters.contains_all(path_)) return 0;
  respelled_path_ = Buffer::copy_of(canonical_path(path_).value_or(""));
  path_ = respelled_path_.view();
  return path_.empty() ? 400 : 0;
}

/// Not even a refusal has a body if it answers HEAD.
void Exchange::note_method_of_refused(std::string_view bytes) noexcept {
  if (bytes.starts_with("HEAD ")) method_ = "HEAD";
}

void Exchange::invite_body() {
  if (!body_.is_past_limit() && std::exchange(owes_continue_, false)) {
    (void)conn().try_write("HTTP/1.1 100 Continue\r\n\r\n", SIZE_MAX);  // Or else a read fails.
  }
}

Task<Result<Buffer>> Exchange::read_body_by(
    Task<Result<Buffer>> (BodyReader::*reading)(const Conn&)) {
  invite_body();
  const bool was_done = body_.is_done();
  Result<Buffer> bytes = co_await (body_.*reading)(conn());
  if (!was_done && body_.is_done()) watch_.note_end_of_body();
  if (!bytes) note_body_failure(bytes.error());
  co_return bytes;
}

void Exchange::note_body_failure(const Error& error) noexcept {
  // A handler's own timeout, or its cancellation, is not the client's fault.
  if (error == Errc::eof || netpark::detail::this_thread.task->cancellation() != Errc()) return;
  if (body_fault_ != 0) return;
  body_fault_ = 400;
  if (error == Errc::frame_too_large) body_fault_ = 413;
  if (error == Errc::timeout) body_fault_ = 408;
}

}  // namespace netpark::http
