#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <netpark/gateway/settings.hpp>
#include <netpark/http/request.hpp>
#include <netpark/http/response.hpp>

#include "gateway/grant.hpp"
#include "gateway/refusal.hpp"

namespace netpark::gateway {

/// Decides who a request is from, and what they may do. Any task may use it.
class Access {
 public:
  /// Throws `std::invalid_argument` for a key, an origin or a proxy that is malformed, and for an
  /// address that is not safe to listen on without a key.
  explicit Access(const Settings& settings);
  ~Access();

  /// With keys, by the request's token. With none, by the rules for loopback.
  [[nodiscard]] OrRefusal<Grant> admit(const http::Request& request) const;
  /// For a token that a connected client sends.
  [[nodiscard]] OrRefusal<Grant> verify(std::string_view token) const;

  /// The answer to `OPTIONS`.
  [[nodiscard]] http::Response preflight(const http::Request& request) const;
  /// Lets a page of an allowed origin read `response`.
  void add_cors_headers(const http::Request& request, http::Response& response) const;

  /// The client's IP address, for logs: behind a trusted proxy, the one that this reports.
  [[nodiscard]] std::string client_of(const http::Request& request) const;

 private:
  struct Rules;

  std::unique_ptr<const Rules> rules_;
};

}  // namespace netpark::gateway
