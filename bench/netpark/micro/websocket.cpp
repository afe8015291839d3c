// Both ends of each connection are in this process. A message is the first `size` bytes of the file
// `payload`, and is sent as `type`.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <netpark/fiber.hpp>
#include <netpark/websocket.hpp>

#include "ends.hpp"
#include "micro.hpp"

namespace micro::websocket {
namespace {

namespace ws = np::ws;

struct Payload {
  explicit Payload(const Run& run)
      : bytes(run.number("size"), '\0'), is_text(run.text("type") == "text") {
    must(must(np::File::open(run.text("payload"))).read_at(0, bytes));
  }

  [[nodiscard]] ws::WriteOperation write_to(const ws::WebSocket& socket) const {
    return is_text ? socket.write_text(bytes) : socket.write_binary(bytes);
  }
  void expect(np::Result<ws::Message> message) const {
    require(must(std::move(message)).view() == bytes, "what arrives is what was sent");
  }

  std::string bytes;
  bool is_text;
};

np::Task<> serve_until_the_end(np::Listener listener, np::http::Handler handler,
                               np::http::ServerOptions options) {
  (void)co_await np::http::serve(std::move(listener), std::move(handler), std::move(options));
}

class Server {
 public:
  template <ws::SessionFunction Session>
  Server(const Run& run, Session session)
      : dialling_{.socket = {.compression = run.number("compression") == 1}} {
    np::http::ServerOptions options;
    if (run.text("scheme") == "wss") {
      const std::string prefix = run.text("certificates") + "/ecdsa-";
      options.tls =
          must(np::tls::ServerContext::create({.identities = {{.certificate = prefix + "0.pem"}}}));
      dialling_.tls = must(np::tls::ClientContext::create({.roots = prefix + "root.pem"}));
    }
    const np::Listener listener = listen_locally();
    url_ = run.text("scheme") + "://" + listener.address().to_string();
    np::go(serve_until_the_end(listener, ws::handler(session, {.socket = dialling_.socket}),
                               std::move(options)));
  }

  [[nodiscard]] np::Task<np::Result<ws::WebSocket>> dial() const {
    return ws::dial(url_, dialling_);
  }

 private:
  ws::DialOptions dialling_;
  std::string url_;
};

np::Task<> echo_messages(ws::WebSocket socket) {
  while (auto message = co_await socket.read()) {
    if (!co_await socket.write(std::move(*message))) break;
  }
}

/// The client is a task, a fiber or a plain thread.
np::Task<> echo(Run& run) {
  const Payload payload(run);
  const Server server(run, echo_messages);
  const ws::WebSocket socket = must(co_await server.dial());
  const auto converse = [&] {
    for (std::int64_t done = 0; done < run.count; ++done) {
      must(np::wait(payload.write_to(socket)));
      payload.expect(np::wait(socket.read()));
    }
  };
  run.start_clock();
  if (run.text("client") == "fiber") {
    co_await np::fiber(converse);
  } else if (run.text("client") == "thread") {
    must(co_await np::blocking(converse));
  } else {
    for (std::int64_t done = 0; done < run.count; ++done) {
      must(co_await payload.write_to(socket));
      payload.expect(co_await socket.read());
    }
  }
}

/// Connects, exchanges a message, and closes politely.
np::Task<> churn(Run& run) {
  const Payload payload(run);
  const Server server(run, echo_messages);
  run.start_clock();
  for (std::int64_t done = 0; done < run.count; ++done) {
    const ws::WebSocket socket = must(co_await server.dial());
    must(co_await payload.write_to(socket));
    payload.expect(co_await socket.read());
    must(co_await socket.close());
  }
}

/// A client sends the file `frames`, which amounts to the payload, and reads the echo.
np::Task<> frames(Run& run) {
  const Payload payload(run);
  const np::MappedFile encoded = must(must(np::File::open(run.text("frames"))).map());
  const Server server(run, echo_messages);
  const ws::WebSocket socket = must(co_await server.dial());
  run.start_clock();
  for (std::int64_t done = 0; done < run.count; ++done) {
    must(co_await socket.conn().write(encoded.view()));
    payload.expect(co_await socket.read());
  }
}

np::Task<> attend(ws::WebSocket socket, ws::Broadcast room) {
  const auto member = room.join(socket);
  if (!co_await socket.write_text("joined")) co_return;
  while (const auto message = co_await socket.read()) room.publish(*message);
}

/// One member of a room speaks, and all hear it. An operation is one delivery.
np::Task<> deliver(Run& run, std::size_t member_count) {
  const Payload payload(run);
  const Server server(run, [room = ws::Broadcast()](ws::WebSocket socket) {
    return attend(std::move(socket), room);
  });
  std::vector<ws::WebSocket> members(member_count);
  for (ws::WebSocket& member : members) {
    member = must(co_await server.dial());
    must(co_await member.read());
  }
  run.start_clock();
  for (std::size_t done = 0; std::cmp_less(done, run.count); done += members.size()) {
    must(co_await payload.write_to(members.front()));
    for (const ws::WebSocket& member : members) payload.expect(co_await member.read());
  }
  run.stop_clock();
}

np::Task<> broadcast(Run& run) { return deliver(run, run.number("members")); }
np::Task<> crowd(Run& run) { return deliver(run, static_cast<std::size_t>(run.count)); }

const Registration registration{
    {"websocket-echo", echo},           {"websocket-churn", churn}, {"websocket-frames", frames},
    {"websocket-broadcast", broadcast}, {"websocket-crowd", crowd},
};

}  // namespace
}  // namespace micro::websocket
