#include "datagram_client.hpp"

#include <utility>

#include "quantities.hpp"

namespace netpark::cli {

DatagramClient::DatagramClient(const Plan& plan, const Script& script, FirstFault& fault,
                               std::size_t number)
    : plan_(plan),
      requests_(script.requests),
      fault_(fault),
      number_(number),
      next_request_(Payload::start_of(number)),
      replies_(script.replies, next_request_) {}

Task<Result<void>> DatagramClient::connect() {
  auto socket = dial_udp(plan_.target.address,
                         {.local = plan_.source_of(number_), .largest_datagram = plan_.size});
  if (!socket) co_return std::unexpected(socket.error());
  socket_ = std::move(*socket);
  co_return {};
}

Task<Result<void>> DatagramClient::send(std::size_t count) {
  for (; count > 0; --count) {
    const std::uint64_t position = requests_.position_of(next_request_++);
    const auto sent = co_await socket_.send(requests_.bytes->run_at(position, requests_.size));
    if (!sent) co_return std::unexpected(sent.error());
  }
  co_return {};
}

Task<Result<std::size_t>> DatagramClient::receive(std::size_t /*most*/) {
  socket_.set_read_deadline(plan_.timeout);
  const auto datagram = co_await socket_.receive();
  if (!datagram) co_return std::unexpected(datagram.error());
  co_return check(*datagram);
}

Task<Result<void>> DatagramClient::stay_idle(Clock::time_point end) {
  socket_.set_read_deadline(end);
  const auto datagram = co_await socket_.receive();
  if (datagram) co_return std::unexpected(fault_.record(WrongReply("a datagram came unasked")));
  if (datagram.error() != Errc::timeout) co_return std::unexpected(datagram.error());
  co_return {};
}

Result<std::size_t> DatagramClient::check(const Datagram& datagram) try {
  if (datagram.truncated || datagram.data.size() != plan_.size) {
    throw WrongReply("a datagram is not " + format_count(plan_.size) + " bytes long");
  }
  return replies_.take(datagram.data.view());
} catch (const WrongReply& wrong) {
  return std::unexpected(fault_.record(wrong));
}

}  // namespace netpark::cli
