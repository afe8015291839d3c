// A TLS echo server with a task per connection. peers/go/tls_echo is its twin.
//
//   netpark-tls-echo [--listen HOST:PORT] --cert FILE --key FILE

#include <iostream>
#include <map>
#include <string>
#include <utility>

#include <netpark/tls.hpp>

namespace np = netpark;

namespace {

np::Task<> echo(np::Conn tcp, np::tls::ServerContext context) {
  const auto conn = co_await np::tls::accept(std::move(tcp), std::move(context));
  if (!conn) co_return;
  while (auto chunk = co_await conn->read()) {
    if (!co_await conn->write(*chunk)) break;
  }
}

np::Task<> serve(np::Listener listener, np::tls::ServerContext context) {
  while (auto conn = co_await listener.accept()) np::go(echo(std::move(*conn), context));
}

}  // namespace

int main(int argc, char** argv) {
  std::map<std::string, std::string> flags = {
      {"--listen", "127.0.0.1:0"}, {"--cert", ""}, {"--key", ""}};
  for (int index = 1; index < argc; index += 2) {
    if (index + 1 == argc || !flags.contains(argv[index])) {
      std::cerr << "usage: netpark-tls-echo [--listen HOST:PORT] --cert FILE --key FILE\n";
      return 2;
    }
    flags[argv[index]] = argv[index + 1];
  }

  const auto context = np::tls::ServerContext::create(
      {.identities = {{.certificate = flags["--cert"], .key = flags["--key"]}}});
  const auto listener = np::listen(flags["--listen"]);
  if (!context || !listener) {
    std::cerr << (context ? listener.error() : context.error()) << '\n';
    return 1;
  }
  std::cout << "listening on " << listener->address() << '\n' << std::flush;
  np::run(serve(*listener, *context));
}
