#pragma once

// OpenSSL reports failures in a queue that belongs to the thread, and a task may change threads
// at any wait. So whoever makes a call that fails takes its cause at once, and empties the queue.

#include <system_error>

#include <netpark/tls/error.hpp>

#include "tls/openssl.hpp"

namespace netpark::tls::detail {

/// Before a call whose outcome is read from the queue, where other code may have left errors.
inline void forget_failures() noexcept {
  if (ERR_peek_error() != 0) ERR_clear_error();  // Looking costs far less than clearing.
}

/// `reason` is one of libssl's, for the message.
std::error_code code_of(Errc cause, int reason = 0) noexcept;
/// For an alert that the peer has sent.
std::error_code code_of_alert(int alert) noexcept;

/// Why a call on `ssl` has failed.
std::error_code take_failure(const SSL& ssl) noexcept;
/// `cause`, with OpenSSL's reason added to its message.
std::error_code take_failure(Errc cause) noexcept;

}  // namespace netpark::tls::detail
