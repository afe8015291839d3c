#include <netpark/http/client_response.hpp>

#include <utility>

#include "http/round_trip.hpp"

namespace netpark::http {

ClientResponse::ClientResponse(std::unique_ptr<RoundTrip> trip) noexcept : trip_(std::move(trip)) {}
ClientResponse::ClientResponse(ClientResponse&& other) noexcept = default;
ClientResponse& ClientResponse::operator=(ClientResponse&& other) noexcept = default;
ClientResponse::~ClientResponse() = default;

int ClientResponse::status() const noexcept { return trip_->received().head.status; }
bool ClientResponse::ok() const noexcept { return is_success(status()); }
const Headers& ClientResponse::headers() const noexcept { return trip_->received().headers; }
std::string ClientResponse::url() const { return trip_->url().to_string(); }

std::optional<std::uint64_t> ClientResponse::content_length() const noexcept {
  const BodyShape& shape = trip_->received().head.body;
  return shape.end == BodyShape::End::after_length ? std::optional(shape.length) : std::nullopt;
}

Task<Result<Buffer>> ClientResponse::read_body(std::optional<std::uint64_t> limit) {
  return trip_->read_all(limit);
}

Task<Result<Buffer>> ClientResponse::read() { return trip_->read(); }

}  // namespace netpark::http
