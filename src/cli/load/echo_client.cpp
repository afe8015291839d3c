#include "echo_client.hpp"

#include <string_view>
#include <utility>

namespace netpark::cli {

EchoClient::EchoClient(const Plan& plan, const Payload& payload, std::size_t number)
    : plan_(plan), payload_(payload), number_(number), start_(Payload::start_of(number)) {}

Task<Result<void>> EchoClient::connect() {
  DialOptions options;
  if (!plan_.sources.empty()) options.local = plan_.sources[number_ % plan_.sources.size()];
  auto conn = co_await with_timeout(plan_.timeout, dial(plan_.target, options));
  if (!conn) co_return std::unexpected(conn.error());
  conn_ = std::move(*conn);
  co_return {};
}

Task<Result<void>> EchoClient::send(std::size_t count) {
  const std::uint64_t end = sent_ + (std::uint64_t{count} * plan_.size);
  while (sent_ < end) {
    const std::string_view bytes = payload_.run_at(start_ + sent_, end - sent_);
    const auto written = co_await conn_.write(bytes);
    if (!written) co_return std::unexpected(written.error());
    sent_ += bytes.size();
  }
  co_return {};
}

Task<Result<void>> EchoClient::receive() {
  while (checked_ < received_ + plan_.size) {
    conn_.set_read_deadline(plan_.timeout);
    const auto chunk = co_await conn_.read();
    if (!chunk) co_return std::unexpected(chunk.error());
    if (const auto index = payload_.first_mismatch(start_ + checked_, chunk->view())) {
      co_return std::unexpected(wrong_byte_at(checked_ + *index));
    }
    checked_ += chunk->size();
  }
  received_ += plan_.size;
  co_return {};
}

Task<Result<void>> EchoClient::stay_idle(Clock::time_point end) {
  conn_.set_read_deadline(end);
  const auto chunk = co_await conn_.read();
  if (chunk) co_return std::unexpected(wrong_byte_at(checked_));
  if (chunk.error() != Errc::timeout) co_return std::unexpected(chunk.error());
  co_return {};
}

void EchoClient::close() { conn_.close(); }

Error EchoClient::wrong_byte_at(std::uint64_t offset) const {
  return {std::make_error_code(wrong_reply), "check", plan_.target, offset};
}

}  // namespace netpark::cli
