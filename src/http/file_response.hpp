#pragma once

#include <netpark/base/error.hpp>
#include <netpark/http/request.hpp>
#include <netpark/http/response.hpp>

namespace netpark::http {

inline bool is_get_or_head(const Request& request) noexcept {
  return request.method() == "GET" || request.method() == "HEAD";
}

/// For a file that could not be opened. It logs what is the server's own fault.
Response answer_failure_to_open(const Error& error);

}  // namespace netpark::http
