// A chat room, for `nc`. A client's first line is its name, and `/count` asks how many are here.
//
// Connection tasks only read lines. They pass them over channels to a few clerks, which hold the
// business logic and never wait for a client. When a clerk falls behind, its channel fills, its
// clients' tasks stop reading, and TCP slows those clients down.

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <netpark/netpark.hpp>

#include "example.hpp"

namespace np = netpark;
using namespace std::chrono_literals;

constexpr np::Delimited names("\n", 32);
constexpr np::Delimited lines("\n", 1024);

struct Work {
  enum class Kind : std::uint8_t { joined, said, left };

  Kind kind;
  np::Conn client;
  std::string name;
  np::Buffer line;
};

struct Clerk {
  np::Channel<Work> desk{64};
};

struct Room {
  np::Broadcast everyone{{.backlog = 1 << 20, .farewell = np::Buffer::copy_of("* too slow\n")}};
  std::array<Clerk, 4> clerks;
  std::atomic<std::size_t> arrivals{0};
};

/// Control characters would let one client drive the others' terminals. UTF-8 has them from C2 80
/// to C2 9F too.
std::string printable(std::string_view text) {
  std::string kept;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (kept.ends_with('\xC2') && byte >= 0x80 && byte <= 0x9F) {
      kept.pop_back();
    } else if (byte >= ' ' && byte != 0x7F) {
      kept += character;
    }
  }
  return kept;
}

np::Task<> work_through(np::Channel<Work> desk, np::Broadcast everyone) {
  while (const auto work = co_await desk.receive()) {
    const std::string text = printable(work->line.view());
    if (work->kind != Work::Kind::said) {
      const char* const what = work->kind == Work::Kind::joined ? " has joined\n" : " has left\n";
      everyone.publish("* " + work->name + what);
    } else if (text == "/count") {
      // A client whose outbox is full goes without.
      (void)work->client.try_write("* " + std::to_string(everyone.size()) + " here\n");
    } else {
      everyone.publish("<" + work->name + "> " + text + '\n');
    }
  }
}

np::Task<> attend(np::Conn client, Room& room) {
  const auto greeting = co_await np::with_timeout(1min, client.read_frame(names));
  if (!greeting) co_return;
  const std::string name = printable(greeting->view());

  // A client keeps its clerk, and so its lines keep their order.
  const np::Channel<Work>& desk = room.clerks[room.arrivals++ % room.clerks.size()].desk;
  const auto submit = [&](Work::Kind kind, np::Buffer line = {}) {
    return desk.send({kind, client, name, std::move(line)});
  };

  np::Broadcast::Member member = room.everyone.join(client);
  if (!co_await submit(Work::Kind::joined)) co_return;
  while (auto line = co_await client.read_frame(lines)) {
    if (!co_await submit(Work::Kind::said, std::move(*line))) co_return;
  }
  member.leave();
  (void)co_await submit(Work::Kind::left);
}

np::Task<> chat(np::Listener listener) {
  Room room;
  for (const Clerk& clerk : room.clerks) np::go(work_through(clerk.desk, room.everyone));
  // A quiet room is no fault, and keep-alive finds the clients that are gone.
  (void)co_await np::serve(listener, [&room](const np::Conn& conn) { return attend(conn, room); },
                           {.idle_timeout = 0s, .grace = 0s});
}

int main(int argc, char** argv) {
  const auto listener = example::listen(argc, argv);
  if (!listener) return 1;
  np::run(example::until_signalled(listener->address(), chat(*listener)));
}
