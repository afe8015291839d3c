// Both ends of each socket and pipe are in this process.

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "ends.hpp"
#include "micro.hpp"

namespace micro::net {

np::Task<> parse_addresses(Run& run) {
  const std::string& text = run.text("address");
  const std::uint16_t port = must(np::Address::parse(text)).port();
  for (std::int64_t done = 0; done < run.count; ++done) {
    require(must(np::Address::parse(text)).port() == port, "the port");
  }
  co_return;
}

np::Task<> print_addresses(Run& run) {
  const std::string& text = run.text("address");
  const np::Address address = must(np::Address::parse(text));
  for (std::int64_t done = 0; done < run.count; ++done) {
    require(address.to_string() == text, "the text");
  }
  co_return;
}

np::Task<> resolve_hosts(Run& run) {
  const std::string& host = run.text("host");
  for (std::int64_t done = 0; done < run.count; ++done) {
    require(must(co_await np::resolve(host, 80)).front().is_loopback(), "this machine");
  }
}

/// Copies `size` bytes to each of `held` buffers, and then lets them all go.
np::Task<> fill_buffers(Run& run) {
  const std::string bytes(run.number("size"), 'x');
  std::vector<np::Buffer> held(run.number("held"));
  for (std::int64_t done = 0; done < run.count; done += std::ssize(held)) {
    for (np::Buffer& buffer : held) buffer = np::Buffer::copy_of(bytes);
    for (np::Buffer& buffer : held) {
      require(buffer[bytes.size() - 1] == 'x', "the bytes");
      buffer = {};
    }
  }
  co_return;
}

np::Task<> answer_once(np::Conn conn) { must(co_await conn.write(must(co_await conn.read()))); }

np::Task<> accept_all(np::Listener listener) {
  while (const auto conn = co_await listener.accept()) np::go(answer_once(*conn));
}

np::Task<> serve_all(np::Listener listener) { must(co_await np::serve(listener, answer_once)); }

np::Task<> call(std::string address, std::int64_t times) {
  for (std::int64_t done = 0; done < times; ++done) {
    const np::Conn conn = must(co_await np::dial(address));
    must(co_await conn.write("?"));
    require(must(co_await conn.read()).view() == "?", "the answer");
    require(!co_await conn.read(), "the end");
  }
}

/// Each of `clients` dials `host`, or a Unix socket, and gets one answer, after which the `server`
/// closes. That is a `loop` or `serve`.
np::Task<> connections(Run& run) {
  const bool is_unix = run.text("host") == "unix";
  const auto listener = listen_locally(is_unix);
  const std::string address =
      is_unix ? listener.address().to_string()
              : run.text("host") + ':' + std::to_string(listener.address().port());
  auto serving = np::go(run.text("server") == "serve" ? serve_all(listener) : accept_all(listener));
  const std::size_t clients = run.number("clients");
  co_await side_by_side(clients, [&](std::size_t /*index*/) {
    return call(address, run.count / static_cast<std::int64_t>(clients));
  });
  listener.close();
  co_await serving;
}

np::Task<> echo_datagrams(np::UdpSocket socket) {
  while (const auto datagram = co_await socket.receive()) {
    must(co_await socket.send_to(datagram->data, datagram->from));
  }
}

np::Task<> ask_in_bursts(np::Address server, const Run& run) {
  const np::UdpSocket socket = must(np::dial_udp(server));
  socket.set_read_deadline(std::chrono::minutes(1));  // Nothing sends a lost datagram again.
  const std::string request(run.number("size"), 'x');
  const std::size_t burst = run.number("burst");
  const auto bursts = static_cast<std::size_t>(run.count) / burst / run.number("clients");
  for (std::size_t done = 0; done < bursts; ++done) {
    for (std::size_t sent = 0; sent < burst; ++sent) must(co_await socket.send(request));
    for (std::size_t got = 0; got < burst; ++got) {
      require(must(co_await socket.receive()).data.size() == request.size(), "a whole datagram");
    }
  }
}

/// Each of `clients` sends a `burst` of datagrams of `size` bytes, and waits for their echoes.
np::Task<> datagrams(Run& run) {
  const np::UdpSocket server = must(np::listen_udp("127.0.0.1:0"));
  auto echoing = np::go(echo_datagrams(server));
  co_await side_by_side(run.number("clients"), [&](std::size_t /*index*/) {
    return ask_in_bursts(server.local_address(), run);
  });
  server.close();
  co_await echoing;
}

/// The two ends of a pipe of the system's: that to read, and that to write.
std::array<int, 2> open_pipe() {
  std::array<int, 2> ends{};
  require(::pipe(ends.data()) == 0, "a pipe");
  return ends;
}

np::Task<> take_turns_adopted(int reading_end, int writing_end, const Run& run, bool begins) {
  return take_turns(must(np::adopt(reading_end)), must(np::adopt(writing_end)),
                    std::string(run.number("size"), 'x'), run.count, begins);
}

/// It reads and writes as a C library would, which is told when there is input.
np::Task<> take_turns_watched(int reading_end, int writing_end, const Run& run, bool begins) {
  const np::Watch watched = must(np::watch(reading_end));
  char byte = 'x';
  for (std::int64_t turn = 0; turn < run.count; ++turn) {
    if (begins) require(::write(writing_end, &byte, 1) == 1, "a write");
    must(co_await watched.readable());
    require(::read(reading_end, &byte, 1) == 1, "a read");
    if (!begins) require(::write(writing_end, &byte, 1) == 1, "a write");
  }
}

template <auto play>
np::Task<> pipe_trips(Run& run) {
  const std::array pipes = {open_pipe(), open_pipe()};
  co_await side_by_side(2, [&](std::size_t side) {
    return play(pipes[side][0], pipes[1 - side][1], run, side == 0);
  });
}

/// Reads a regular `file` in pieces of `size` bytes, and opens it again at its end.
np::Task<> file_reads(Run& run) {
  std::string piece(run.number("size"), '\0');
  for (std::int64_t done = 0; done < run.count;) {
    const np::Conn file = must(np::adopt(::open(run.text("file").c_str(), O_RDONLY)));
    require(must(co_await file.read(piece)) == piece.size(), "a whole piece");
    while (++done < run.count && co_await file.read(piece)) {
    }
  }
}

const Registration registration{{"parse-addresses", parse_addresses},
                                {"print-addresses", print_addresses},
                                {"resolve-hosts", resolve_hosts},
                                {"fill-buffers", fill_buffers},
                                {"connections", connections},
                                {"datagrams", datagrams},
                                {"adopted-pipes", pipe_trips<take_turns_adopted>},
                                {"watched-pipes", pipe_trips<take_turns_watched>},
                                {"file-reads", file_reads}};

}  // namespace micro::net
