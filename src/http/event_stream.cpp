#include <netpark/http/event_stream.hpp>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include <netpark/sync/group.hpp>

#include "base/buffer_tail.hpp"
#include "http/header_lines.hpp"
#include "http/patience.hpp"
#include "http/syntax.hpp"
#include "io/message.hpp"

namespace netpark::http {
namespace {

void add_line(Buffer& encoded, std::string_view field, std::string_view value) {
  const std::array<Bytes, 3> pieces = {field, value, "\n"};
  netpark::detail::Message(pieces).append_to(encoded);
}

std::string_view one_line(std::string_view text) {
  if (!text.contains('\r') && !text.contains('\n') && !text.contains('\0')) return text;
  throw std::invalid_argument("the type or id of an event has a line break or a zero byte");
}

/// A line ends with CR, LF or both. Each is looked for by itself, which `memchr` does fastest.
void add_data(Buffer& encoded, std::string_view data) {
  std::size_t next_return = data.find('\r');
  std::size_t next_feed = data.find('\n');
  for (std::size_t start = 0;;) {
    const std::size_t end = std::min(next_return, next_feed);
    add_line(encoded, "data: ", data.substr(start, end - start));
    if (end == std::string_view::npos) return;
    start = end + (data.substr(end).starts_with(crlf) ? 2 : 1);
    if (next_return < start) next_return = data.find('\r', start);
    if (next_feed < start) next_feed = data.find('\n', start);
  }
}

/// Ends when the client has left, or has stopped taking what is sent.
Task<> watch_client(const Conn& conn, Clock::duration heartbeat) {
  netpark::detail::Stream& stream = *netpark::detail::stream_of(conn);
  int stalls = 0;
  for (std::uint32_t progress = stream.progress(); stalls < 2;) {
    conn.set_read_deadline(deadline_after(heartbeat));
    // A client has nothing to say on an event stream, so any news is its end.
    const Result<void> news = co_await conn.readable();
    if (news || news.error() != Errc::timeout || !check_cancellation()) co_return;
    const std::uint32_t before = std::exchange(progress, stream.progress());
    const bool is_behind = conn.queued_bytes() != 0;
    stalls = is_behind && progress == before ? stalls + 1 : 0;
    if (is_behind) continue;
    // It counts as full while an event waits to enter it.
    const Result<void> sent = conn.try_write(":\n\n");
    if (!sent && sent.error() != Errc::outbox_full) co_return;
  }
  conn.abort();
}

/// A close would give the last events only a few seconds, however steadily the client takes them.
Task<> produce_and_flush(Task<> work, const Conn& conn) {
  co_await work;
  (void)co_await conn.flush();
}

Task<> then_cancel(Task<> work, Group& group) {
  co_await work;
  group.cancel();
}

}  // namespace

Buffer encode(const Event& event) {
  // The names and line breaks of a usual event. It grows for `retry`, or for several lines of data.
  constexpr std::size_t around_values = 24;
  Buffer encoded =
      netpark::detail::BufferTail::with_room(event.type.size() + event.id.value_or("").size() +
                                             event.data.value_or("").size() + around_values);
  if (!event.type.empty()) add_line(encoded, "event: ", one_line(event.type));
  if (event.id) add_line(encoded, "id: ", one_line(*event.id));
  if (event.retry) add_line(encoded, "retry: ", std::to_string(event.retry->count()));
  if (event.data) add_data(encoded, *event.data);
  add_line(encoded, "", "");
  return encoded;
}

Task<> detail::tend_event_stream(Conn conn, Task<> work, EventStreamOptions options) {
  (void)co_await with_group([&](Group& group) {
    group.go(then_cancel(produce_and_flush(std::move(work), conn), group));
    return then_cancel(watch_client(conn, options.heartbeat), group);
  });
  conn.close();
}

Headers event_stream_headers() {
  // The last keeps nginx from holding events back.
  static constexpr std::string_view lines =
      "Content-Type: text/event-stream\r\n"
      "Cache-Control: no-cache\r\n"
      "X-Accel-Buffering: no\r\n";
  Headers headers;
  HeaderLines::borrow(headers, lines);
  return headers;
}

}  // namespace netpark::http
