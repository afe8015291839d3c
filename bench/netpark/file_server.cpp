// Answers each byte that a client sends with the whole of one file. peers/go/file_server is its
// twin.
//
//   netpark-file-server --listen HOST:PORT --file PATH

#include <cstddef>
#include <iostream>
#include <string_view>

#include <netpark/netpark.hpp>

namespace np = netpark;

namespace {

np::Task<> handle(np::Conn conn, np::File file) {
  while (const auto requests = co_await conn.read()) {
    for (std::size_t left = requests->size(); left != 0; --left) {
      if (!co_await np::send_file(conn, file)) co_return;
    }
  }
}

np::Task<> accept_all(np::Listener listener, np::File file) {
  while (auto conn = co_await listener.accept()) np::go(handle(*conn, file));
}

}  // namespace

int main(int argc, char** argv) {
  using namespace std::string_view_literals;
  if (argc != 5 || argv[1] != "--listen"sv || argv[3] != "--file"sv) {
    std::cerr << "usage: " << argv[0] << " --listen HOST:PORT --file PATH\n";
    return 1;
  }
  const auto listener = np::listen(argv[2]);
  const auto file = np::File::open(argv[4]);
  if (!listener || !file) {
    std::cerr << (listener ? file.error() : listener.error()) << '\n';
    return 1;
  }
  std::cout << "listening on " << listener->address() << '\n' << std::flush;
  np::run(accept_all(*listener, *file));
}
