// Both ends of each connection are in this process. `transport` is tcp, unix, tls or pipe.

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <netpark/tls.hpp>

#include "ends.hpp"
#include "micro.hpp"
#include "plain.hpp"

namespace micro::streams {

using Ends = std::pair<np::Conn, np::Conn>;

np::Task<Ends> secure(const Run& run, Ends ends) {
  const auto server = must(np::tls::ServerContext::create(
      {.identities = {{.certificate = run.text("cert"), .key = run.text("key")}}}));
  const auto client = must(np::tls::ClientContext::create({.roots = run.text("cert")}));
  auto accepting = np::go(np::tls::accept(ends.second, server));
  np::Conn near = must(co_await np::tls::connect(ends.first, "127.0.0.1", client));
  co_return Ends(near, must(co_await accepting));
}

np::Task<Ends> connect(const Run& run) {
  const std::string& transport = run.text("transport");
  if (transport == "pipe") co_return np::pipe();
  const auto listener = listen_locally(transport == "unix");
  const np::Conn near = must(co_await np::dial(listener.address()));
  const Ends ends(near, must(co_await listener.accept()));
  if (transport == "tls") co_return co_await secure(run, ends);
  co_return ends;
}

void take_turns_plainly(np::Conn conn, std::string message, std::int64_t turns, bool begins) {
  for (std::int64_t turn = 0; turn < turns; ++turn) {
    if (begins) must(np::wait(conn.write(message)));
    for (std::size_t got = 0; got < message.size();) got += must(np::wait(conn.read())).size();
    if (!begins) must(np::wait(conn.write(message)));
  }
}

/// Round trips of `size` bytes, shared among `connections`.
np::Task<> round_trips(Run& run) {
  std::vector<Ends> connections(run.number("connections"));
  for (Ends& ends : connections) ends = co_await connect(run);
  const std::string message(run.number("size"), 'x');
  const std::int64_t turns = run.count / std::ssize(connections);
  run.start_clock();
  co_await side_by_side(2 * connections.size(), [&](std::size_t index) {
    const bool begins = index % 2 == 0;
    const np::Conn conn = begins ? connections[index / 2].first : connections[index / 2].second;
    if (in_tasks(run)) return take_turns(conn, conn, message, turns, begins);
    return plain(run, [=] { take_turns_plainly(conn, message, turns, begins); });
  });
  run.stop_clock();
}

/// Writes of `size` bytes, one way, each in that many `pieces`.
np::Task<> pour(np::Conn conn, const Run& run) {
  const std::string piece(run.number("size") / run.number("pieces"), 'x');
  const std::vector<np::Bytes> pieces(run.number("pieces"), piece);
  for (std::int64_t sent = 0; sent < run.count; ++sent) {
    must(pieces.size() == 1 ? co_await conn.write(piece) : co_await conn.write(pieces));
  }
  must(conn.close_write());
}

np::Task<> pour_between(Ends ends, Run& run) {
  run.start_clock();
  auto pouring = np::go(pour(ends.first, run));
  const auto expected = static_cast<std::uint64_t>(run.count) * run.number("size");
  require(co_await count_bytes(ends.second) == expected, "every byte arrived");
  co_await pouring;
}

np::Task<> writes(Run& run) { co_await pour_between(co_await connect(run), run); }

/// The same, through `copy`.
np::Task<> copied_writes(Run& run) {
  const Ends before = co_await connect(run);
  const Ends after = co_await connect(run);
  auto copying = np::go(np::copy(before.second, after.first));
  co_await pour_between({before.first, after.second}, run);
  must(co_await copying);
}

/// Lines of `size` bytes, one way.
np::Task<> lines(Run& run) {
  static constexpr np::Delimited framing("\n");
  const Ends ends = co_await connect(run);
  const std::string line(run.number("size"), 'x');
  run.start_clock();
  auto sending = np::go([&]() -> np::Task<> {
    for (std::int64_t sent = 0; sent < run.count; ++sent) {
      must(co_await ends.first.write_frame(framing, line));
    }
  });
  for (std::int64_t got = 0; got < run.count; ++got) {
    require(must(co_await ends.second.read_frame(framing)).size() == line.size(), "a whole line");
  }
  co_await sending;
}

/// The same, between two `ConnStream`s.
np::Task<> iostream_lines(Run& run) {
  const Ends ends = co_await connect(run);
  const std::string line(run.number("size"), 'x');
  run.start_clock();
  auto sending = np::go(plain(run, [&] {
    np::ConnStream stream(ends.first);
    for (std::int64_t sent = 0; sent < run.count; ++sent) stream << line << '\n';
  }));
  co_await plain(run, [&] {
    np::ConnStream stream(ends.second);
    std::string text;
    for (std::int64_t got = 0; got < run.count; ++got) {
      require(std::getline(stream, text) && text.size() == line.size(), "a whole line");
    }
  });
  co_await sending;
}

/// Sends the first `size` bytes of `file`, again and again.
np::Task<> files(Run& run) {
  const Ends ends = co_await connect(run);
  const np::File file = must(np::File::open(run.text("file")));
  const std::size_t size = run.number("size");
  run.start_clock();
  auto counting = np::go(count_bytes(ends.second));
  for (std::int64_t sent = 0; sent < run.count; ++sent) {
    must(co_await np::send_file(ends.first, file, 0, size));
  }
  must(ends.first.close_write());
  require(co_await counting == static_cast<std::uint64_t>(run.count) * size, "every byte arrived");
}

const Registration registration{{"round-trips", round_trips},       {"writes", writes},
                                {"copied-writes", copied_writes},   {"lines", lines},
                                {"iostream-lines", iostream_lines}, {"send-files", files}};

}  // namespace micro::streams
