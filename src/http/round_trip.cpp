#include "http/round_trip.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <string_view>
#include <utility>

#include <netpark/runtime/cancellation.hpp>

namespace netpark::http {
namespace {

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

bool may_be_repeated(const Outgoing& request) noexcept {
  constexpr std::array<std::string_view, 6> idempotent = {"GET",   "HEAD", "OPTIONS",
                                                          "TRACE", "PUT",  "DELETE"};
  return request.body.source() == nullptr && std::ranges::count(idempotent, request.method) != 0;
}

}  // namespace

Task<Result<void>> RoundTrip::start(const Outgoing& request) {
  Result<void> connected = co_await lease_.acquire();
  while (connected) {
    Result<Answer> answer = co_await send_request(lease_.conn(), request, lease_.options());
    if (answer) {
      begin_body(request, std::move(*answer));
      co_return {};
    }
    // A server may close an idle connection just as the request is on its way.
    const bool has_crossed = lease_.is_reused() && answer.error() == ClientErrc::no_response;
    if (!has_crossed || !may_be_repeated(request)) co_return fail(std::move(answer.error()));
    connected = co_await lease_.redial();
  }
  co_return connected;
}

void RoundTrip::begin_body(const Outgoing& request, Answer&& answer) {
  received_ = std::move(answer.received);
  is_request_whole_ = answer.is_request_whole;
  const BodyShape shape = request.method == "HEAD" ? BodyShape() : received_.head.body;
  is_reusable_ =
      received_.head.keeps_alive && !request.closes && shape.end != BodyShape::End::at_close;
  reader_ = BodyReader(shape, unlimited, lease_.options().body_timeout);
  // So a small response costs no connection, even if nobody reads it.
  if (std::optional<Buffer> body = reader_.take_if_arrived(lease_.conn())) {
    arrived_ = std::move(*body);
    release_connection();
  }
}

void RoundTrip::release_connection() {
  if (!is_request_whole_) return lease_.abandon();
  is_reusable_ ? lease_.give_back() : lease_.close();
}

std::unexpected<Error> RoundTrip::fail(Error error) {
  lease_.abandon();
  failure_ = error;
  return std::unexpected(std::move(error));
}

Error RoundTrip::body_error(Errc cause) const {
  return failure_at(url_.origin, "read body from", make_error_code(cause)).error();
}

Task<Result<Buffer>> RoundTrip::read() {
  if (failure_) co_return std::unexpected(*failure_);
  if (!arrived_.empty()) co_return std::exchange(arrived_, {});
  if (reader_.is_done()) co_return std::unexpected(body_error(Errc::eof));

  Result<Buffer> piece = co_await with_deadline(deadline_, reader_.read(lease_.conn()));
  if (piece) streamed_ += piece->size();
  if (reader_.is_done()) {
    release_connection();
  } else if (!piece && check_cancellation()) {
    co_return fail(std::move(piece.error()));
  }
  co_return piece;
}

Task<Result<Buffer>> RoundTrip::read_all(std::optional<std::uint64_t> limit) {
  if (failure_) co_return std::unexpected(*failure_);
  const std::uint64_t most = limit.value_or(lease_.options().max_body);
  if (arrived_.size() > most) co_return fail(body_error(Errc::frame_too_large));
  if (reader_.is_done()) co_return std::exchange(arrived_, {});

  reader_.set_limit(streamed_ + std::min(most, unlimited - streamed_));
  Result<Buffer> body = co_await with_deadline(deadline_, reader_.read_all(lease_.conn()));
  if (!body) co_return fail(std::move(body.error()));
  release_connection();
  co_return body;
}

}  // namespace netpark::http
