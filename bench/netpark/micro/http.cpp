// The HTTP server and the HTTP client, each against a peer that only writes canned bytes and skips
// what it gets, so that neither can hide behind the other.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <netpark/fiber.hpp>
#include <netpark/http.hpp>
#include <netpark/tls.hpp>

#include "ends.hpp"
#include "micro.hpp"

namespace micro::web {

namespace http = np::http;
using std::to_string;

/// The end of a head, and a body of `size`: in chunks of `piece`, or with its length if that is 0.
std::string framed_body(std::size_t size, std::size_t piece) {
  if (piece == 0) return "Content-Length: " + to_string(size) + "\r\n\r\n" + std::string(size, 'x');
  std::string chunk(16, ' ');
  chunk.resize(static_cast<std::size_t>(
      std::to_chars(chunk.data(), chunk.data() + chunk.size(), piece, 16).ptr - chunk.data()));
  chunk += "\r\n" + std::string(piece, 'x') + "\r\n";
  std::string bytes = "Transfer-Encoding: chunked\r\n\r\n";
  for (std::size_t done = 0; done < size; done += piece) bytes += chunk;
  return bytes + "0\r\n\r\n";
}

/// Gives a message's head, or nothing at the end of the stream. Its body has `least` bytes or more.
np::Task<np::Buffer> skip_message(const np::Conn& conn, std::size_t least) {
  constexpr std::string_view length_field = "Content-Length: ";
  const np::Result<np::Buffer> head = co_await conn.read_until("\r\n\r\n");
  if (!head) co_return {};
  const std::string_view text = head->view();
  std::size_t skipped = 0;
  if (const std::size_t at = text.find(length_field); at != std::string_view::npos) {
    std::size_t length = 0;
    std::from_chars(text.data() + at + length_field.size(), text.data() + text.size(), length);
    while (skipped < length) skipped += must(co_await conn.read()).size();
  } else if (text.contains("chunked")) {
    for (std::string tail; !tail.ends_with("\r\n0\r\n\r\n");) {
      const np::Buffer bytes = must(co_await conn.read());
      skipped += bytes.size();
      tail += bytes.view().substr(bytes.size() - std::min<std::size_t>(bytes.size(), 7));
    }
  }
  require(skipped >= least, "a body is short");
  co_return *head;
}

struct Security {
  explicit Security(const Run& run) {
    if (run.number("tls") == 0) return;
    const std::string& folder = run.text("folder");
    server = must(np::tls::ServerContext::create(
        {.identities = {{folder + "/certificate.pem", folder + "/certificate.key"}}}));
    client = must(np::tls::ClientContext::create({.roots = folder + "/certificate.pem"}));
  }

  std::optional<np::tls::ServerContext> server;
  np::tls::ClientContext client;
};

np::Task<> write_pieces(http::BodyWriter& body, std::string_view bytes, std::size_t piece) {
  for (std::size_t done = 0; done < bytes.size(); done += piece) {
    must(co_await body.write(bytes.substr(done, piece)));
  }
}

template <class Message>
np::Task<> read_body(Message& message, const Run& run, std::size_t size) {
  std::size_t received = 0;
  if (run.number("streamed") == 0) {
    received = must(co_await message.read_body()).size();
  } else {
    while (const np::Result<np::Buffer> piece = co_await message.read()) received += piece->size();
  }
  require(received == size, "a body has the wrong size");
}

http::Router routes_for(const Run& run) {
  const np::Buffer body = np::Buffer::copy_of(std::string(run.number("down"), 'x'));
  http::Router routes;
  routes.get("/files/{path...}", http::files(run.text("folder")));
  routes.get("/whole", [body](http::Request& /*request*/) { return http::Response::text(body); });
  routes.get("/pieces", [body, piece = run.number("piece")](http::Request& /*request*/) {
    return http::Response::stream(
        "text/plain", [&](http::BodyWriter& to) { return write_pieces(to, body.view(), piece); });
  });
  routes.post("/upload",
              [&run, size = run.number("up")](http::Request& request) -> np::Task<http::Response> {
                co_await read_body(request, run, size);
                co_return http::Response::text("ok");
              });
  routes.get("/fields", [count = run.number("fields")](http::Request& request) {
    http::Response response = http::Response::text("ok");
    for (std::size_t number = 0; number < count; number += count / 10) {
      const std::string name = "X-Field-" + to_string(number);
      response.headers().set(name, request.header(name).value());
    }
    return response;
  });
  routes.get("/query", [](http::Request& request) {
    std::string values;
    for (int number = 0; number < 10; ++number) {
      values += request.query("parameter" + to_string(number)).value();
    }
    return http::Response::text(values);
  });
  for (std::size_t number = 0; number < run.number("routes"); ++number) {
    routes.get("/api/kind" + to_string(number) + "/{user}/items/{item}",
               [](http::Request& request) {
                 return http::Response::text(request.param("user") + request.param("item"));
               });
  }
  return routes;
}

std::string canned_request(const Run& run) {
  const std::size_t up = run.number("up");
  std::string bytes =
      (up != 0 ? "POST " : "GET ") + run.text("target") + " HTTP/1.1\r\nHost: h\r\n";
  if (!run.text("header").empty()) bytes += run.text("header") + "\r\n";
  for (std::size_t number = 0; number < run.number("fields"); ++number) {
    bytes += "X-Field-" + to_string(number) + ": " + std::string(run.number("field"), 'v') + "\r\n";
  }
  return bytes + (up != 0 ? framed_body(up, run.number("piece")) : "\r\n");
}

np::Task<np::Conn> connect(const np::Listener& listener, const Security& security) {
  const std::string address = listener.address().to_string();
  co_return must(
      co_await (security.server ? np::tls::dial(address, security.client) : np::dial(address)));
}

/// Answers one request after another.
np::Task<> server(Run& run) {
  const Security security(run);
  const np::Listener listener = listen_locally();
  np::go(http::serve(listener, routes_for(run), {.tls = security.server}));
  const std::string request = canned_request(run);
  const std::string status = "HTTP/1.1 " + run.text("status");
  const std::size_t down = run.number("down");
  const bool reconnects = run.text("header") == "Connection: close";

  np::Conn conn = co_await connect(listener, security);
  run.start_clock();
  for (std::int64_t done = 0; done < run.count; ++done) {
    must(co_await conn.write(request));
    require((co_await skip_message(conn, down)).view().starts_with(status), "a wrong status");
    if (reconnects) conn = co_await connect(listener, security);
  }
}

/// Sends events of `down` bytes on one stream.
np::Task<> events(Run& run) {
  const std::string data(run.number("down"), 'x');
  const auto produce = [&](http::EventStream stream) -> np::Task<> {
    for (std::int64_t done = 0; done < run.count; ++done) {
      must(co_await stream.send({.data = data, .type = "tick", .id = to_string(done)}));
    }
  };
  const np::Listener listener = listen_locally();
  np::go(
      http::serve(listener, [&](http::Request& /*asked*/) { return http::event_stream(produce); }));

  const np::Conn conn = must(co_await np::dial(listener.address()));
  must(co_await conn.write("GET / HTTP/1.1\r\nHost: h\r\nConnection: close\r\n\r\n"));
  const std::uint64_t received = co_await count_bytes(conn);
  require(received > data.size() * static_cast<std::size_t>(run.count), "events are missing");
}

np::Task<> answer_canned(np::Conn conn, const Security& security, std::size_t up,
                         np::Buffer reply) {
  constexpr std::string_view redirect =
      "HTTP/1.1 302 Found\r\nLocation: /here\r\nTransfer-Encoding: chunked\r\n\r\n"
      "5\r\nmoved\r\n0\r\n\r\n";
  if (security.server) conn = must(co_await np::tls::accept(conn, *security.server));
  for (;;) {
    const np::Buffer head = co_await skip_message(conn, up);
    if (head.empty()) co_return;
    (void)co_await conn.write(head.view().starts_with("GET /moved") ? redirect : reply.view());
  }
}

np::Task<> call(const http::Client& client, const Run& run, std::string_view url, np::Buffer body) {
  http::ClientRequest request{.method = body.empty() ? "GET" : "POST", .url = std::string(url)};
  const std::size_t piece = body.empty() ? 0 : run.number("piece");
  const auto produce = [&](http::BodyWriter& to) { return write_pieces(to, body.view(), piece); };
  request.body = piece != 0 ? http::RequestBody::stream(produce) : http::RequestBody(body);
  http::ClientResponse response = must(co_await client.send(std::move(request)));
  require(response.ok(), "a wrong status");
  co_await read_body(response, run, run.number("down"));
}

/// Makes calls from `callers` tasks, fibers or threads that share a client.
np::Task<> client(Run& run) {
  const Security security(run);
  const np::Listener listener = listen_locally();
  const np::Buffer body = np::Buffer::copy_of(std::string(run.number("up"), 'x'));
  const np::Buffer reply =
      np::Buffer::copy_of("HTTP/1.1 200 OK\r\n" +
                          framed_body(run.number("down"), body.empty() ? run.number("piece") : 0));
  const auto accept = [&]() -> np::Task<> {
    while (const np::Result<np::Conn> conn = co_await listener.accept()) {
      np::go(answer_canned(*conn, security, body.size(), reply));
    }
  };
  np::Job<> acceptor = np::go(accept());

  const std::string url = (security.server ? "https://" : "http://") +
                          listener.address().to_string() + run.text("target");
  const http::Client shared({.tls = security.client});
  const auto callers = static_cast<std::int64_t>(run.number("callers"));
  const auto call_plainly = [&] {
    for (std::int64_t done = 0; done < run.count / callers; ++done) {
      np::wait(call(shared, run, url, body));
    }
  };
  const auto caller = [&](std::size_t /*index*/) -> np::Task<> {
    if (run.text("caller") == "fiber") co_return co_await np::fiber(call_plainly);
    if (run.text("caller") == "thread") co_return must(co_await np::blocking(call_plainly));
    for (std::int64_t done = 0; done < run.count / callers; ++done) {
      co_await call(shared, run, url, body);
    }
  };
  co_await call(shared, run, url, body);
  run.start_clock();
  co_await side_by_side(run.number("callers"), caller);
  run.stop_clock();
  listener.close();
  co_await acceptor;
}

const Registration registration{
    {"http-server", server}, {"http-events", events}, {"http-client", client}};

}  // namespace micro::web
