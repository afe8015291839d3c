#pragma once

#include <netpark/sync/group.hpp>

namespace netpark::cli {

/// Awaits `body(group)`, and then cancels the group's tasks, which would go on for ever. One of
/// them that fails cancels the body.
template <class Body>
Task<Result<void>> with_attendants(Body body) {
  return with_group([body](Group& attendants) -> Task<Result<void>> {
    auto outcome = co_await body(attendants);
    if (outcome) attendants.cancel();
    co_return outcome;
  });
}

}  // namespace netpark::cli
