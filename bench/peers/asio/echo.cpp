// A TCP echo server with a coroutine per connection: asio-echo [READ_BUFFER_BYTES]

#include <cstddef>
#include <exception>
#include <iostream>
#include <string>
#include <utility>  // Boost 1.74's awaitable.hpp uses std::exchange without including this.
#include <vector>

// Keep Boost after <utility>.
#include <boost/asio.hpp>

namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

// A concrete executor spares every operation the type-erased default.
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<tcp, Executor>;
using Acceptor = asio::basic_socket_acceptor<tcp, Executor>;
using Coroutine = asio::awaitable<void, Executor>;
constexpr asio::use_awaitable_t<Executor> use_awaitable;

Coroutine echo(Socket socket, std::size_t buffer_size) {
  socket.set_option(tcp::no_delay(true));
  std::vector<char> buffer(buffer_size);
  // An error code, because an exception for every end of stream would tax short connections.
  boost::system::error_code error;
  auto token = asio::redirect_error(use_awaitable, error);
  while (!error) {
    const std::size_t count = co_await socket.async_read_some(asio::buffer(buffer), token);
    if (!error) co_await asio::async_write(socket, asio::buffer(buffer, count), token);
  }
}

Coroutine serve(Acceptor acceptor, std::size_t buffer_size) {
  for (;;) {
    Socket socket(acceptor.get_executor());
    co_await acceptor.async_accept(socket, use_awaitable);
    asio::co_spawn(acceptor.get_executor(), echo(std::move(socket), buffer_size), asio::detached);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::size_t buffer_size = argc > 1 ? std::stoul(argv[1]) : 4096;
  asio::io_context context(1);
  Acceptor acceptor(context, {asio::ip::address_v4::loopback(), 0});
  std::cout << "listening on " << acceptor.local_endpoint() << '\n' << std::flush;
  asio::co_spawn(context, serve(std::move(acceptor), buffer_size), asio::detached);
  context.run();
} catch (const std::exception& error) {
  std::cerr << "asio-echo: " << error.what() << '\n';
  return 1;
}
