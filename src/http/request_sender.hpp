#pragma once

#include <string>

#include <netpark/http/client.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/runtime/task.hpp>

#include "http/absolute_url.hpp"
#include "http/client_wire.hpp"

namespace netpark::http {

/// A request that has been checked, for one URL of a chain of redirects.
struct Outgoing {
  std::string method;
  Url url;
  Headers headers;  // Without those that the library writes.
  RequestBody body;
  bool closes = false;
};

struct Answer {
  ReceivedHead received;
  bool is_request_whole = true;  // Whether all of the request was sent.
};

/// Sends a request, and reads the head of its response, which may come before the body has gone.
/// Unless that is a success, the rest of the body is not sent.
Task<Result<Answer>> send_request(const Conn& conn, const Outgoing& request,
                                  const ClientOptions& options);

[[nodiscard]] constexpr bool is_success(int status) noexcept { return status / 100 == 2; }

}  // namespace netpark::http
