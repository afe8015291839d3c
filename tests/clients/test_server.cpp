#include "clients/test_server.hpp"

#include <chrono>
#include <utility>

#include <netpark/websocket.hpp>

#include "tls/tls_harness.hpp"

namespace netpark::test {
namespace {

using namespace std::chrono_literals;
using http::Request;
using http::Response;
using Reports = Channel<std::string>;

Task<Response> echo_body(Request& request) {
  Result<Buffer> body = co_await request.read_body();
  co_return body ? Response::text(std::move(*body)) : Response::plain(400);
}

Task<> send_first_events(http::EventStream stream) {
  (void)co_await stream.send({.data = "one", .id = "1", .retry = 10ms});
  (void)co_await stream.send({.data = "two\nlines", .type = "news", .id = "2"});
}

Task<> send_last_event(http::EventStream stream, Reports reports) {
  (void)co_await stream.send({.data = "resumed"});
  (void)co_await sleep({});
  (void)reports.try_send("the stream's client left");
}

Task<> echo_messages(ws::WebSocket socket, Reports reports) {
  while (Result<ws::Message> message = co_await socket.read()) {
    if (message->view() == "leave") {
      (void)co_await socket.close(4001, "as asked");
    } else if (!co_await socket.write(std::move(*message))) {
      break;
    }
  }
  const ws::CloseStatus status = socket.close_status().value_or(ws::CloseStatus{});
  (void)reports.try_send("closed " + std::to_string(status.code) + ' ' + status.reason);
}

Task<Response> take_report(Request& request, Reports reports) {
  const Result<Buffer> body = co_await request.read_body();
  (void)reports.try_send(text_of(body));
  co_return Response(204);
}

http::Router routes_for(const Reports& reports) {
  const auto events = [reports](Request& request) {
    if (request.header("Last-Event-ID") != "2") return http::event_stream(send_first_events);
    return http::event_stream([reports](http::EventStream stream) {
      return send_last_event(std::move(stream), reports);
    });
  };
  const auto session = [reports](ws::WebSocket socket) {
    return echo_messages(std::move(socket), reports);
  };
  http::Router routes;
  routes.get("/{path...}", http::files(NETPARK_CLIENTS_DIR "/site"))
      .post("/echo", echo_body)
      .get("/events", events)
      .get("/socket",
           ws::handler(session, {.socket = {.compression = true}, .protocols = {"v2", "v1"}}))
      .post("/report", [reports](Request& request) { return take_report(request, reports); });
  return routes;
}

}  // namespace

TestServer::TestServer() {
  const http::Router routes = routes_for(reports_);
  runtime_.go(http::serve(plain_, routes, {.max_body = max_body}));
  runtime_.go(http::serve(secure_, routes, {.max_body = max_body, .tls = leaf_server()}));
}

std::string TestServer::next_report() {
  const Result<std::string> report = runtime_.await(with_timeout(45s, reports_.receive()));
  return report ? *report : report.error().message();
}

}  // namespace netpark::test
