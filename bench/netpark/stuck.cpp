// An echo server whose handler first spins, or blocks in a system call, when a message starts with
// "!spin!" or "!block!". peers/go/stuck is its twin.
//
//   netpark-stuck [--no-monitor]

#include <chrono>
#include <iostream>
#include <string_view>
#include <thread>

#include <netpark/netpark.hpp>

namespace np = netpark;

namespace {

constexpr std::chrono::milliseconds stuck_for{200};

void spin() {
  const auto end = np::Clock::now() + stuck_for;
  while (np::Clock::now() < end) {
  }
}

np::Task<> handle(np::Conn conn) {
  while (auto message = co_await conn.read()) {
    if (message->view().starts_with("!spin!")) {
      spin();
    } else if (message->view().starts_with("!block!")) {
      std::this_thread::sleep_for(stuck_for);
    }
    if (!co_await conn.write(*message)) break;
  }
}

np::Task<> serve(np::Listener listener) {
  while (auto conn = co_await listener.accept()) np::go(handle(*conn));
}

}  // namespace

int main(int argc, char** argv) {
  np::RuntimeOptions options;
  options.monitor.enabled = argc < 2 || std::string_view(argv[1]) != "--no-monitor";

  auto listener = np::listen("127.0.0.1:0");
  if (!listener) {
    std::cerr << listener.error() << '\n';
    return 1;
  }
  std::cout << "listening on " << listener->address() << '\n' << std::flush;
  np::run(serve(*listener), options);
}
