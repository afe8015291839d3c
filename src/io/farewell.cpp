#include "io/farewell.hpp"

#include <chrono>
#include <exception>

#include <netpark/runtime/cancellation.hpp>
#include <netpark/runtime/job.hpp>

namespace netpark::detail {
namespace {

constexpr std::chrono::seconds time_limit{5};

/// An empty write, which a closed endpoint still lets queue behind its outbox.
class [[nodiscard]] Farewell final : public EndpointOperation {
 public:
  explicit Farewell(Endpoint& closed) noexcept
      : EndpointOperation(Role::farewell, &closed, WaitKind::write, Kind::send) {
    keep_endpoint();
  }

  Result<void> await_resume() const { return io_outcome(); }
};

Task<> drain_outbox(Farewell farewell) {
  if (!co_await shielded(time_limit, farewell)) {
    farewell.endpoint().close(Endpoint::Closing::by_reset);
  }
}

}  // namespace

void see_outbox_off(Endpoint& endpoint) noexcept {
  try {
    start_job(drain_outbox(Farewell(endpoint)), {});
  } catch (const std::exception&) {
    endpoint.close(Endpoint::Closing::by_reset);
  }
}

}  // namespace netpark::detail
