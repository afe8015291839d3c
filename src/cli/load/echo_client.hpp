#pragma once

#include <cstddef>
#include <cstdint>

#include <netpark/netpark.hpp>

#include "client.hpp"
#include "payload.hpp"
#include "plan.hpp"

namespace netpark::cli {

/// Sends raw bytes and expects the same bytes back. Borrows `plan` and `payload`.
class EchoClient final : public Client {
 public:
  EchoClient(const Plan& plan, const Payload& payload, std::size_t number);

  Task<Result<void>> connect() override;
  Task<Result<void>> send(std::size_t count) override;
  Task<Result<void>> receive() override;
  Task<Result<void>> stay_idle(Clock::time_point end) override;
  void close() override;

 private:
  [[nodiscard]] Error wrong_byte_at(std::uint64_t offset) const;

  const Plan& plan_;
  const Payload& payload_;
  std::size_t number_;
  std::uint64_t start_;
  Conn conn_;

  // Offsets in this client's stream of bytes, which goes on across reconnections.
  std::uint64_t sent_ = 0;      // The sending task's.
  std::uint64_t checked_ = 0;   // The receiving task's.
  std::uint64_t received_ = 0;  // The receiving task's: the end of the last reply that it gave.
};

}  // namespace netpark::cli
