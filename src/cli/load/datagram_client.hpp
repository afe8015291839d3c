#pragma once

#include <cstddef>
#include <cstdint>

#include <netpark/netpark.hpp>

#include "checker.hpp"
#include "client.hpp"
#include "plan.hpp"
#include "script.hpp"

namespace netpark::cli {

/// Sends datagrams from a socket of its own, and expects each back, in order. Borrows its
/// arguments.
class DatagramClient final : public Client {
 public:
  DatagramClient(const Plan& plan, const Script& script, FirstFault& fault, std::size_t number);

  Task<Result<void>> connect() override;
  [[nodiscard]] std::size_t request_size() const override { return requests_.size; }
  Task<Result<void>> send(std::size_t count) override;
  Task<Result<std::size_t>> receive(std::size_t most) override;
  Task<Result<void>> stay_idle(Clock::time_point end) override;
  void close() override { socket_.close(); }

 private:
  Result<std::size_t> check(const Datagram& datagram);

  const Plan& plan_;
  const Messages& requests_;
  FirstFault& fault_;
  std::size_t number_;
  std::uint64_t next_request_;  // The sending task's.
  Expectation replies_;         // The receiving task's.
  UdpSocket socket_;
};

}  // namespace netpark::cli
