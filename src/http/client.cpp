#include <netpark/http/client.hpp>

#include <algorithm>
#include <expected>
#include <string>
#include <utility>

#include <netpark/runtime/cancellation.hpp>

#include "http/client_error.hpp"
#include "http/header_lines.hpp"
#include "http/patience.hpp"
#include "http/redirect.hpp"
#include "http/round_trip.hpp"
#include "http/syntax.hpp"

namespace netpark::http {
namespace {

/// The client could decode none but `chunked`, which is never asked for.
bool asks_for_transfer_coding(const Headers& headers) {
  return std::ranges::any_of(headers.items("TE"), [](std::string_view item) {
    return !equals_ignoring_case(item, "trailers");
  });
}

/// A 417 only says that something on the way knows no expectations.
bool can_repeat_without_expect(const Outgoing& request, const ReceivedHead& response) noexcept {
  return response.head.status == 417 && request.body.source() == nullptr &&
         request.headers.lists("Expect", "100-continue");
}

/// All that goes into a request's head is checked here, or by `Headers`.
std::expected<Outgoing, std::error_code> prepare(ClientRequest& request) {
  auto url = Url::parse(request.url, Url::Family::http);
  if (!url) return std::unexpected(url.error());
  const bool has_body = request.body.length() != 0;
  if (!is_token(request.method) || request.method == "CONNECT" ||
      (has_body && request.method == "TRACE")) {
    return fault(ClientErrc::invalid_method);
  }
  if (!has_valid_host(request.headers) || asks_for_transfer_coding(request.headers) ||
      (has_body && request.method == "OPTIONS" && !request.headers.get("Content-Type"))) {
    return fault(ClientErrc::invalid_header);
  }
  if (!has_body) request.headers.remove("Expect");
  const bool closes = request.headers.lists("Connection", "close");
  HeaderLines::remove_connection_fields(request.headers);
  return Outgoing{std::move(request.method), std::move(*url), std::move(request.headers),
                  std::move(request.body), closes};
}

Task<Result<ClientResponse>> call(std::shared_ptr<ConnectionPool> pool, ClientRequest given) {
  const ClientOptions& options = pool->options();
  const Deadline deadline = deadline_after(given.timeout.value_or(options.timeout));
  auto request = prepare(given);
  if (!request) co_return std::unexpected(Error(request.error(), "HTTP request"));

  for (std::size_t redirects = 0;;) {
    auto trip = std::make_unique<RoundTrip>(*pool, request->url, deadline);
    Result<void> started = co_await with_deadline(deadline, trip->start(*request));
    if (!started) co_return std::unexpected(std::move(started.error()));
    if (can_repeat_without_expect(*request, trip->received())) {
      request->headers.remove("Expect");
      continue;
    }
    if (options.max_redirects == 0 || !can_follow(*request, trip->received())) {
      co_return ClientResponse(std::move(trip));
    }
    const auto followed = redirects++ < options.max_redirects
                              ? follow(*request, trip->received())
                              : fault(ClientErrc::too_many_redirects);
    if (!followed) co_return failure_at(request->url.origin, "HTTP request to", followed.error());
  }
}

}  // namespace

Client::Client(ClientOptions options)
    : pool_(std::make_shared<ConnectionPool>(std::move(options))) {}

Task<Result<ClientResponse>> Client::send(ClientRequest request) const {
  return call(pool_, std::move(request));
}

Task<Result<ClientResponse>> Client::get(std::string_view url, Headers headers) const {
  return send({.url = std::string(url), .headers = std::move(headers)});
}

Task<Result<ClientResponse>> Client::post(std::string_view url, std::string_view content_type,
                                          RequestBody body) const {
  return send({.method = "POST",
               .url = std::string(url),
               .headers = {{"Content-Type", content_type}},
               .body = std::move(body)});
}

void Client::close_idle() const noexcept { pool_->close_idle(); }
std::size_t Client::idle_count() const noexcept { return pool_->idle_count(); }

}  // namespace netpark::http
