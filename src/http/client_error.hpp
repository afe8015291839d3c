#pragma once

#include <system_error>

#include <netpark/http/client_error.hpp>

namespace netpark::http {

/// `upgrade_refused`, with its status.
std::error_code refusal_with(int status) noexcept;

inline std::unexpected<std::error_code> fault(ClientErrc cause) noexcept {
  return std::unexpected(make_error_code(cause));
}

}  // namespace netpark::http
