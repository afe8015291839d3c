#include <netpark/http/router.hpp>

#include <algorithm>
#include <compare>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include <netpark/http/url.hpp>

#include "base/text.hpp"
#include "http/pattern.hpp"
#include "http/syntax.hpp"

namespace netpark::http {
namespace {

struct Route {
  std::string method;
  std::vector<std::string> pattern;
  Handler handler;
};

/// Segments and methods are short, and most differ in length. So this order costs less than the
/// alphabet's, with its calls to `memcmp`.
struct ShorterFirst {
  using is_transparent = void;

  static std::strong_ordering compare(std::string_view left, std::string_view right) noexcept {
    if (left.size() != right.size()) return left.size() <=> right.size();
    const auto [one, other] = std::mismatch(left.begin(), left.end(), right.begin());
    return one == left.end() ? std::strong_ordering::equal : *one <=> *other;
  }
  bool operator()(std::string_view left, std::string_view right) const noexcept {
    return compare(left, right) < 0;
  }
};

/// The routes form a tree, with an edge for each segment.
struct Node {
  [[nodiscard]] const Route* route_for(std::string_view method) const noexcept {
    const auto found = std::ranges::find_if(routes, [method](const Route& route) {
      return ShorterFirst::compare(route.method, method) == 0;
    });
    return found != routes.end() ? &*found : nullptr;
  }

  Node& child_for(const Segment& segment) {
    std::unique_ptr<Node>& wild = segment.kind == Segment::one ? one : rest;
    std::unique_ptr<Node>& child =
        segment.kind == Segment::literal ? literals[std::string(segment.name)] : wild;
    if (!child) child = std::make_unique<Node>();
    return *child;
  }

  [[nodiscard]] const Node* literal(std::string_view text) const noexcept {
    const auto found = literals.find(text);
    return found != literals.end() ? found->second.get() : nullptr;
  }
  [[nodiscard, gnu::noinline]] const Node* escaped_literal(std::string_view text) const {
    return literal(percent_decode(text).value_or(""));
  }

  std::map<std::string, std::unique_ptr<Node>, ShorterFirst> literals;
  std::unique_ptr<Node> one;
  std::unique_ptr<Node> rest;
  std::vector<Route> routes;
};

/// Offers `accept` each node that `path` leads to, the most specific first, until it takes one.
/// `path` is empty, or starts with a slash. It goes no deeper than the longest pattern.
template <class Accept>
bool match(const Node& node, std::string_view path, const Accept& accept) {
  if (path.empty()) return accept(node);
  // Segments are short, so a loop costs less than the calls that `find` would make.
  std::size_t end = 1;
  bool is_escaped = false;
  for (; end != path.size() && path[end] != '/'; ++end) is_escaped |= path[end] == '%';
  const std::string_view segment(path.data() + 1, end - 1);
  const std::string_view after(path.data() + end, path.size() - end);
  const Node* literal = is_escaped ? node.escaped_literal(segment) : node.literal(segment);
  return (literal != nullptr &&
          (after.empty() ? accept(*literal) : match(*literal, after, accept))) ||
         (node.one && !segment.empty() && match(*node.one, after, accept)) ||
         (node.rest && accept(*node.rest));
}

[[noreturn]] void refuse(std::string_view method, std::string_view pattern, const char* why) {
  throw std::invalid_argument(netpark::detail::escape_controls("the route " + std::string(method) +
                                                               (method.empty() ? "" : " ") +
                                                               std::string(pattern) + ' ' + why));
}

std::vector<std::string> split(std::string_view method, std::string_view pattern) {
  if (!method.empty() && !is_token(method)) refuse(method, pattern, "has no valid method");
  if (!pattern.starts_with('/')) refuse(method, pattern, "does not start with a slash");
  std::vector<std::string> segments;
  std::set<std::string_view> names;
  for (std::string_view rest = pattern; !rest.empty();) {
    const std::string_view text = rest.substr(1, rest.find('/', 1) - 1);
    rest.remove_prefix(1 + text.size());
    const Segment segment = classify(text);
    if (segment.name.find_first_of("{}") != std::string_view::npos) {
      refuse(method, pattern, "has a {name} that is not a whole segment");
    }
    if (segment.kind != Segment::literal &&
        (segment.name.empty() || !names.insert(segment.name).second)) {
      refuse(method, pattern, "has a name that is empty, or used twice");
    }
    if (segment.kind == Segment::rest && !rest.empty()) {
      refuse(method, pattern, "goes on after {name...}");
    }
    segments.emplace_back(text);
  }
  return segments;
}

Response no_route(const Node& root, std::string_view path) {
  if (!path.starts_with('/')) return Response(204);  // `OPTIONS *` is a ping.
  std::set<std::string_view> methods;
  match(root, path, [&methods](const Node& node) {
    for (const Route& route : node.routes) methods.insert(route.method);
    return false;
  });
  if (methods.empty()) return Response::plain(404);
  if (methods.contains("GET")) methods.insert("HEAD");
  std::string allowed;
  for (const std::string_view method : methods) {
    allowed.append(allowed.empty() ? "" : ", ").append(method);
  }
  return Response::plain(405).with_header("Allow", allowed);
}

}  // namespace

struct Router::Table {
  const Handler& route_to(Request& request) const {
    const std::string_view path = request.path();
    if (!path.starts_with('/')) return fallback;
    const Route* route = nullptr;
    match(root, path, [&route, method = request.method()](const Node& node) {
      route = node.route_for(method);
      if (route == nullptr && method == "HEAD") route = node.route_for("GET");
      if (route == nullptr) route = node.route_for({});
      return route != nullptr;
    });
    if (route == nullptr) return fallback;
    request.pattern_ = route->pattern;
    return route->handler;
  }

  const Handler& choose(Request& request) const { return chain ? *chain : route_to(request); }

  Node root;
  std::set<std::string, std::less<>> known_methods = {"GET",    "HEAD",    "POST",  "PUT",
                                                      "DELETE", "OPTIONS", "TRACE", "PATCH"};
  Handler fallback = [this](Request& request) {
    return known_methods.contains(request.method()) ? no_route(root, request.path())
                                                    : Response::plain(501);
  };
  std::vector<Middleware> middleware;
  std::optional<Handler> chain;  // The routes, inside all the middleware, if there is any.
};

Router::Router() : table_(std::make_shared<Table>()) {}

Router& Router::route(std::string_view method, std::string_view pattern, Handler handler) {
  std::vector<std::string> segments = split(method, pattern);
  Node* node = &table_->root;
  for (const std::string& text : segments) node = &node->child_for(classify(text));
  if (node->route_for(method) != nullptr) refuse(method, pattern, "has a handler already");
  table_->known_methods.emplace(method);
  node->routes.push_back({std::string(method), std::move(segments), std::move(handler)});
  return *this;
}

Router& Router::use(Middleware middleware) {
  table_->middleware.push_back(std::move(middleware));
  Handler chain = [table = table_.get()](Request& request) {
    return table->route_to(request)(request);
  };
  for (const Middleware& layer : std::views::reverse(table_->middleware)) {
    chain = wrap(layer, chain);
  }
  table_->chain = std::move(chain);
  return *this;
}

Task<Response> Router::operator()(Request& request) const {
  return table_->choose(request)(request);
}

const Handler& Handler::choose(Request& request) const {
  const Handler* chosen = this;
  while (chosen->is_router_) {
    chosen = &static_cast<const Router*>(chosen->function_.get())->table_->choose(request);
  }
  return *chosen;
}

Handler wrap(Middleware middleware, Handler handler) {
  return [middleware = std::move(middleware), handler = std::move(handler)](Request& request) {
    return middleware(request, handler);
  };
}

}  // namespace netpark::http
