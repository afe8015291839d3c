#include "gateway/routes.hpp"

#include <chrono>
#include <memory>
#include <string>
#include <utility>

#include <netpark/http/event_stream.hpp>
#include <netpark/websocket/upgrade.hpp>

#include "gateway/actions.hpp"
#include "gateway/credentials.hpp"
#include "gateway/protocol.hpp"
#include "gateway/protocol_input.hpp"
#include "gateway/session.hpp"
#include "gateway/topic_name.hpp"

namespace netpark::gateway {
namespace {

using Answer = OrRefusal<http::Response>;
using Route = Task<Answer> (*)(Node&, http::Request&, Grant);

/// A command that carries no payload.
constexpr std::size_t largest_plain_command = std::size_t{64} << 10;
constexpr std::size_t payloads_per_batch = 4;

Task<OrRefusal<Buffer>> read_payload(http::Request& request, std::size_t limit) {
  request.set_body_limit(limit);
  Result<Buffer> body = co_await request.read_body();
  if (body) co_return std::move(*body);
  if (body.error() == Errc::frame_too_large) co_return std::unexpected(payload_too_large(limit));
  co_return refuse(400, "the body did not arrive whole");
}

Task<Answer> publish_one(Node& node, http::Request& request, Grant grant) {
  std::string topic = request.param("name");
  OrRefusal<void> allowed = check_topic(topic);
  if (allowed) allowed = check_publish(node, grant, topic);
  if (!allowed) co_return std::unexpected(std::move(allowed.error()));
  auto payload = co_await read_payload(request, node.settings.limits.message_size);
  if (!payload) co_return std::unexpected(std::move(payload.error()));
  const Publication message{std::move(topic), std::move(*payload)};
  auto ids = co_await publish(node, grant, {&message, 1});
  if (!ids) co_return std::unexpected(std::move(ids.error()));
  co_return http::Response::json(json::id(ids->front()) + '\n');
}

Task<Answer> publish_batch(Node& node, http::Request& request, Grant grant) {
  if (auto allowed = check_publish(node, grant, std::nullopt); !allowed) {
    co_return std::unexpected(std::move(allowed.error()));
  }
  const std::size_t limit =
      std::max(payloads_per_batch * node.settings.limits.message_size, largest_plain_command);
  auto body = co_await read_payload(request, limit);
  if (!body) co_return std::unexpected(std::move(body.error()));
  auto messages = parse_batch(body->view());
  if (!messages) co_return std::unexpected(std::move(messages.error()));
  auto ids = co_await publish(node, grant, *messages);
  if (!ids) co_return std::unexpected(std::move(ids.error()));
  co_return http::Response::json(json::ids(*ids) + '\n');
}

Task<Answer> disconnect_user(Node& node, http::Request& request, Grant grant) {
  if (!grant.is_admin()) co_return refuse(403, "the token lacks the admin claim");
  OrRefusal<void> done = co_await node.broker->disconnect(request.param("user"));
  if (!done) co_return std::unexpected(std::move(done.error()));
  co_return http::Response(204);
}

bool asks_for_websocket(const http::Request& request) noexcept {
  return request.headers().lists("Upgrade", "websocket");
}

http::Response with_stream_headers(http::Response response) {
  response.headers() = http::event_stream_headers();
  return response;
}

/// A 503 would stop an `EventSource` for good. The times differ, so that clients do not all return
/// at once.
http::Response invitation_to_retry(const http::Request& request, const Refusal& refusal) {
  const std::chrono::milliseconds pause(1000 + (request.conn().remote_address().hash() % 4000));
  const std::string body =
      ": " + refusal.reason + '\n' + std::string(http::encode({.retry = pause}).view());
  return with_stream_headers(http::Response::text(body)).with_header("Connection", "close");
}

http::Response open_event_stream(std::unique_ptr<Opening> opening) {
  return with_stream_headers(http::Response::take_over(
      200, [opening = std::move(opening)](const Conn& conn, Serving& /*unused*/) mutable {
        opening->conn = conn;
        return run_session(std::move(opening));
      }));
}

http::Response open_websocket(const http::Request& request, std::unique_ptr<Opening> opening) {
  const std::size_t payload =
      opening->grant.may_publish_any() ? opening->node.settings.limits.message_size : 0;
  // `Access` has judged the origin. Heartbeats find dead peers, so pings would only add traffic.
  const ws::UpgradeOptions options{
      .socket = {.max_message = largest_plain_command + payload, .ping_interval = {}},
      .allowed_origins = {"*"}};
  http::Response response = ws::take_over(
      request,
      [opening = std::move(opening)](const ws::WebSocket& socket) mutable {
        opening->conn = socket.conn();
        opening->socket = socket;
        return run_session(std::move(opening));
      },
      options);
  // Through the options, each connection would keep a copy of it.
  if (const auto protocol = choose_subprotocol(request); protocol && response.status() == 101) {
    response.headers().add("Sec-WebSocket-Protocol", *protocol);
  }
  return response;
}

/// With no cursor in the request, the present one: whatever follows the response is delivered.
Task<OrRefusal<Cursor>> starting_point(Node& node, const http::Request& request) {
  std::string text(request.header("Last-Event-ID").value_or(""));
  if (text.empty()) text = request.query("since").value_or("");
  if (text.empty()) co_return node.hub.cursor();
  const OrRefusal<Cursor> since = parse_cursor(text);
  if (!since) co_return since;
  OrRefusal<void> reached = co_await wait_for_cursor(node, *since);
  if (!reached) co_return std::unexpected(std::move(reached.error()));
  co_return since;
}

Task<Answer> subscribe(Node& node, http::Request& request, Grant grant) {
  auto topics = parse_topic_list(request.path() == "/topics" ? "" : request.param("name"));
  if (!topics) co_return std::unexpected(std::move(topics.error()));
  if (topics->empty() && !asks_for_websocket(request)) {
    co_return refuse(400, "an event stream needs topics, as in /topics/a,b");
  }
  if (auto allowed = check_subscribe(node, grant, *topics); !allowed) {
    co_return std::unexpected(std::move(allowed.error()));
  }
  if (node.is_draining) co_return refuse(503, "the gateway is shutting down");
  if (const std::size_t limit = node.settings.limits.connections;
      node.hub.roster().size() >= limit) {
    co_return refuse(503,
                     "the gateway is at its limit of " + std::to_string(limit) + " connections");
  }
  OrRefusal<Cursor> start = co_await starting_point(node, request);
  if (!start) co_return std::unexpected(std::move(start.error()));

  auto opening = std::make_unique<Opening>(
      Opening{node, std::move(grant), {.topics = std::move(*topics), .position = *start}});
  co_return asks_for_websocket(request) ? open_websocket(request, std::move(opening))
                                        : open_event_stream(std::move(opening));
}

http::Response answer_refusal(Node& node, const http::Request& request, const Refusal& refusal) {
  http::Response response = node.refuse(request, refusal);
  const bool is_event_stream = request.method() == "GET" && !asks_for_websocket(request);
  if (refusal.status == 503 && is_event_stream) return invitation_to_retry(request, refusal);
  return response;
}

Task<http::Response> admit_to(Route route, Node& node, http::Request& request) {
  OrRefusal<Grant> grant = node.access.admit(request);
  Answer answer;
  if (grant) {
    answer = co_await route(node, request, std::move(*grant));
  } else {
    answer = std::unexpected(std::move(grant.error()));
  }
  http::Response response =
      answer ? std::move(*answer) : answer_refusal(node, request, answer.error());
  node.access.add_cors_headers(request, response);
  co_return response;
}

/// The router's own refusals are a word of plain text.
Task<http::Response> explain_strays(http::Request& request, const http::Handler& next) {
  http::Response response = co_await next(request);
  if (response.status() == 404) {
    co_return response_for({404, "no such path: publish and subscribe at /topics/NAME"});
  }
  if (response.status() == 501) co_return response_for({501, "no such method"});
  if (response.status() == 405) {
    const std::string allowed(response.headers().get("Allow").value_or(""));
    co_return response_for({405, "this path takes " + allowed}).with_header("Allow", allowed);
  }
  co_return response;
}

}  // namespace

void add_routes(http::Router& router, Node& node) {
  const auto admitted = [&node](Route route) {
    return [&node, route](http::Request& request) { return admit_to(route, node, request); };
  };
  router.post("/topics/{name...}", admitted(publish_one))
      .get("/topics/{name...}", admitted(subscribe))
      .post("/topics", admitted(publish_batch))
      .get("/topics", admitted(subscribe))
      .route("DELETE", "/users/{user}/connections", admitted(disconnect_user));
  for (const char* pattern : {"/topics/{name...}", "/topics", "/users/{user}/connections"}) {
    router.route("OPTIONS", pattern,
                 [&node](http::Request& request) { return node.access.preflight(request); });
  }
}

http::Handler main_site(Node& node) {
  http::Router router;
  router.use(explain_strays);
  add_routes(router, node);
  return router;
}

}  // namespace netpark::gateway
