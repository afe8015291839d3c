#include "http/request_sender.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include <netpark/http/body_writer.hpp>
#include <netpark/sync/event.hpp>
#include <netpark/sync/group.hpp>

#include "http/client_error.hpp"
#include "http/patience.hpp"

namespace netpark::http {
namespace {

using HeadOutcome = std::expected<ReceivedHead, std::error_code>;

Buffer encode_head(const Outgoing& request) {
  const std::string& method = request.method;
  std::string lines = request.closes ? "Connection: close\r\n" : "";
  // These keep a proxy from passing on what is meant for one hop.
  if (request.headers.get("TE")) lines += "Connection: TE\r\n";
  if (request.headers.get("Upgrade")) lines += "Connection: Upgrade\r\n";
  if (const std::optional<std::uint64_t> length = request.body.length(); !length) {
    lines += "Transfer-Encoding: chunked\r\n";
  } else if (*length != 0 || method == "POST" || method == "PUT" || method == "PATCH") {
    lines += "Content-Length: " + std::to_string(*length) + "\r\n";
  }
  return encode_request_head(method, request.url, request.headers, lines);
}

/// A request that takes more than one write. A second task listens meanwhile, since a server that
/// has answered may never read the rest.
class Upload {
 public:
  Upload(const Conn& conn, const Outgoing& request, const ClientOptions& options) noexcept
      : conn_(conn),
        request_(request),
        options_(options),
        writer_(conn, request.body.length(), true, options.body_timeout) {}

  /// If it succeeds, `answer` says what the server did.
  Task<Result<void>> run(Bytes head) {
    return with_group([this, head](Group& group) { return send_beside_listener(head, group); });
  }

  [[nodiscard]] HeadOutcome& answer() noexcept { return answer_; }
  [[nodiscard]] bool is_whole() const noexcept { return is_whole_; }

 private:
  Task<Result<void>> send_beside_listener(Bytes head, Group& group) {
    group.go(listen(group));
    const Result<void> sent = co_await write(head);
    is_whole_ = sent.has_value();
    // A server that has gone may have said why first.
    if (!sent && !has_server_gone_) co_return sent;
    conn_.set_read_deadline(deadline_after(options_.header_timeout));
    const Result<void> answered = co_await has_answer_.wait();
    if (answered) group.cancel();
    co_return answered;
  }

  Task<Result<void>> write(Bytes head) {
    Result<void> sent = conn_.try_write(head, SIZE_MAX);
    if (BodySource* source = request_.body.source(); sent && source != nullptr) {
      sent = co_await source->write_to(writer_);
      // The source's failure is its own, whatever it says, unless the writer has failed too.
      const Result<void> written = co_await writer_.write(Bytes());
      if (!sent && written) co_return sent;
      sent = written;
    } else if (sent) {
      sent = co_await writer_.write(request_.body.bytes());
    }
    if (sent) sent = writer_.finish();
    if (sent) sent = co_await send(conn_, {}, options_.body_timeout);
    has_server_gone_ = !sent && means_peer_has_gone(sent.error().code());
    co_return sent;
  }

  Task<> listen(Group& group) {
    answer_ = co_await read_response_head(conn_, options_.max_head, request_.method);
    if (!answer_ || !is_success(answer_->head.status)) {
      group.cancel();
      co_return;
    }
    has_answer_.set();
    // A server that answers as it reads would stop once nobody took its output. What this receives
    // stays in the connection's inbox.
    (void)co_await conn_.peek(
        static_cast<std::size_t>(std::min<std::uint64_t>(options_.max_body, largest_frame)));
  }

  const Conn& conn_;
  const Outgoing& request_;
  const ClientOptions& options_;

  // The sending task's.
  BodyWriter writer_;
  bool is_whole_ = false;
  bool has_server_gone_ = false;
  // The listening task's, until it has ended.
  HeadOutcome answer_ = fault(ClientErrc::no_response);
  netpark::Event has_answer_;
};

Result<Answer> conclude(const Conn& conn, const Origin& origin, HeadOutcome&& answer,
                        bool is_request_whole) {
  conn.set_read_deadline({});
  if (answer && answer->head.status == 101) answer = fault(ClientErrc::unexpected_upgrade);
  if (!answer) return failure_at(origin, "read response from", answer.error());
  return Answer{std::move(*answer), is_request_whole};
}

}  // namespace

Task<Result<Answer>> send_request(const Conn& conn, const Outgoing& request,
                                  const ClientOptions& options) {
  const Buffer head = encode_head(request);
  const std::array<Bytes, 2> whole = {head, request.body.bytes()};
  if (request.body.source() == nullptr && try_send(conn, whole)) {
    conn.set_read_deadline(deadline_after(options.header_timeout));
    HeadOutcome answer = co_await read_response_head(conn, options.max_head, request.method);
    co_return conclude(conn, request.url.origin, std::move(answer), true);
  }
  Upload upload(conn, request, options);
  if (Result<void> ran = co_await upload.run(head); !ran) {
    co_return std::unexpected(std::move(ran.error()));
  }
  co_return conclude(conn, request.url.origin, std::move(upload.answer()), upload.is_whole());
}

}  // namespace netpark::http
