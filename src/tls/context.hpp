#pragma once

#include <memory>

#include <netpark/base/error.hpp>
#include <netpark/runtime/task.hpp>
#include <netpark/tls/context.hpp>

namespace netpark::tls::detail {

struct ContextAccess {
  static Result<std::shared_ptr<const ServerSettings>> settings_of(const ServerContext& context);
  /// Waits only for the first use of the default context.
  static Task<Result<std::shared_ptr<const ClientSettings>>> settings_of(ClientContext context);
};

}  // namespace netpark::tls::detail
