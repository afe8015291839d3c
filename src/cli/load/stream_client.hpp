#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include <netpark/netpark.hpp>

#include "checker.hpp"
#include "client.hpp"
#include "plan.hpp"
#include "script.hpp"

namespace netpark::cli {

/// Follows a script over a `Conn`. Borrows its arguments.
class StreamClient final : public Client {
 public:
  StreamClient(const Plan& plan, const Script& script, FirstFault& fault, std::size_t number);

  Task<Result<void>> connect() override;
  [[nodiscard]] std::size_t request_size() const override { return requests_.size; }
  Task<Result<void>> send(std::size_t count) override;
  Task<Result<std::size_t>> receive(std::size_t most) override;
  Task<Result<void>> stay_idle(Clock::time_point end) override;
  void close() override;

 private:
  Task<Result<void>> open();
  Task<Result<void>> wait_for_pong();
  Result<void> check(std::string_view bytes);

  const Plan& plan_;
  const Messages& requests_;
  FirstFault& fault_;
  std::size_t number_;
  std::unique_ptr<Checker> checker_;
  Conn conn_;

  // These go on across reconnections.
  std::uint64_t position_;  // The sending task's, in `requests_`.
  // Relaxed: it rises before a request is written, and is read after the reply has come.
  std::atomic<std::uint64_t> requested_ = 0;
  std::uint64_t checked_ = 0;   // The receiving task's: replies that have come.
  std::uint64_t received_ = 0;  // The receiving task's: those of them that it has given.
};

}  // namespace netpark::cli
