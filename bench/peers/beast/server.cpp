// bench-server's / and /echo on Boost.Beast, with a coroutine per connection.

#include <exception>
#include <iostream>
#include <utility>  // Boost 1.74's awaitable.hpp uses std::exchange without including this.

// Keep Boost after <utility>.
#include <boost/asio.hpp>
#include <boost/beast.hpp>

namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;

// A concrete executor spares every operation the type-erased default.
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<tcp, Executor>;
using Acceptor = asio::basic_socket_acceptor<tcp, Executor>;
using Coroutine = asio::awaitable<void, Executor>;
using Request = http::request<http::empty_body>;
constexpr asio::use_awaitable_t<Executor> use_awaitable;

// These two end by an exception, which `detached` drops, when their connection does.

Coroutine echo(Socket socket, Request upgrade) {
  beast::websocket::stream<Socket, false> stream(std::move(socket));
  stream.auto_fragment(false);  // Or a large message would take a write for each 4 KB.
  co_await stream.async_accept(upgrade, use_awaitable);
  upgrade = {};
  for (beast::flat_buffer message;; message.clear()) {
    co_await stream.async_read(message, use_awaitable);
    stream.text(stream.got_text());
    co_await stream.async_write(message.data(), use_awaitable);
  }
}

Coroutine converse(Socket socket) {
  socket.set_option(tcp::no_delay(true));
  beast::flat_buffer input;
  for (bool keep_alive = true; keep_alive;) {
    Request request;
    co_await http::async_read(socket, input, request, use_awaitable);
    if (request.target() == "/echo") {
      const Executor executor = socket.get_executor();
      asio::co_spawn(executor, echo(std::move(socket), std::move(request)), asio::detached);
      co_return;
    }
    const bool found = request.method() == http::verb::get && request.target() == "/";
    http::response<http::string_body> response(found ? http::status::ok : http::status::not_found,
                                               request.version(), found ? "Hello, World!" : "");
    keep_alive = request.keep_alive();
    response.keep_alive(keep_alive);
    response.prepare_payload();
    co_await http::async_write(socket, response, use_awaitable);
  }
}

Coroutine serve(Acceptor acceptor) {
  for (;;) {
    Socket socket(acceptor.get_executor());
    co_await acceptor.async_accept(socket, use_awaitable);
    asio::co_spawn(acceptor.get_executor(), converse(std::move(socket)), asio::detached);
  }
}

}  // namespace

int main() try {
  asio::io_context context(1);
  Acceptor acceptor(context, {asio::ip::address_v4::loopback(), 0});
  std::cout << "listening on " << acceptor.local_endpoint() << '\n' << std::flush;
  asio::co_spawn(context, serve(std::move(acceptor)), asio::detached);
  context.run();
} catch (const std::exception& error) {
  std::cerr << "beast-server: " << error.what() << '\n';
  return 1;
}
