#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include <netpark/http/handler.hpp>

namespace netpark::http {

/// It answers by itself, or awaits `next(request)` and passes that on, changed or not.
using Middleware = std::function<Task<Response>(Request& request, const Handler& next)>;

/// Chooses a handler by method and path. Fill it before it serves; copies share the routes.
///
/// A pattern is a path whose segments may be `{name}`, which matches any one that is not empty, or,
/// at its end, `{name...}`, which matches all the rest. Where several match, text beats `{name}`,
/// which beats `{name...}`, from the left. A GET route also answers HEAD. With no route for the
/// path the answer is 404, and with none for the method, 405. A method that is neither a standard
/// one nor that of any route gets 501.
class Router {
 public:
  Router();

  /// An empty `method` stands for any. Throws `std::invalid_argument` for a pattern that is
  /// malformed, or that has a handler for that method already.
  Router& route(std::string_view method, std::string_view pattern, Handler handler);

  /// Each is short for `route`.
  Router& get(std::string_view pattern, Handler handler) {
    return route("GET", pattern, std::move(handler));
  }
  Router& post(std::string_view pattern, Handler handler) {
    return route("POST", pattern, std::move(handler));
  }
  Router& put(std::string_view pattern, Handler handler) {
    return route("PUT", pattern, std::move(handler));
  }
  Router& any(std::string_view pattern, Handler handler) {
    return route({}, pattern, std::move(handler));
  }

  /// Puts `middleware` around every request, those with no route too. The first is outermost. It
  /// runs before a route is chosen, so it has no `param`.
  Router& use(Middleware middleware);

  /// Runs the middleware, and the route that matches.
  Task<Response> operator()(Request& request) const;

 private:
  friend class Handler;

  struct Table;

  std::shared_ptr<Table> table_;
};

/// `handler`, inside `middleware`: for one route.
Handler wrap(Middleware middleware, Handler handler);

}  // namespace netpark::http
