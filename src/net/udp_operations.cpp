#include <netpark/net/udp_operations.hpp>

#include <utility>

#include "net/udp_endpoint.hpp"

namespace netpark {

Result<void> detail::DatagramSend::await_resume() const {
  if (succeeded()) return {};
  std::unexpected<Error> failed = failure();
  const std::span<const OutgoingDatagram> unsent = datagrams().subspan(transferred);
  if (unsent.empty() || unsent.front().to.family() == Address::Family::none) return failed;
  const Address& to = unsent.front().to;
  return std::unexpected(Error(failed.error().code(), name_of(waits_for()), to, transferred));
}

Result<Datagram> ReceiveDatagramOperation::await_resume() {
  if (!succeeded()) return failure();
  return std::move(datagram_);
}

Result<std::size_t> ReceiveBatchOperation::await_resume() const {
  if (!succeeded()) return failure();
  return transferred;
}

Result<void> FlushRepliesOperation::await_resume() const {
  if (!succeeded()) return failure();
  return static_cast<detail::UdpEndpoint&>(endpoint()).take_reply_failure();
}

}  // namespace netpark
