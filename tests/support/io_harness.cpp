#include "support/io_harness.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <random>
#include <span>
#include <sstream>

#include <netpark/net/dial.hpp>
#include <netpark/runtime/diagnostics.hpp>

namespace netpark::test {

std::string text_of(const Result<Buffer>& chunk) {
  return chunk ? std::string(chunk->view()) : chunk.error().message();
}

std::string noise(std::size_t size, unsigned seed) {
  std::mt19937_64 random(seed);
  std::string bytes(size, '\0');
  for (std::size_t done = 0; done < size; done += sizeof(std::uint64_t)) {
    const std::uint64_t word = random();
    std::memcpy(&bytes[done], &word, std::min(sizeof(word), size - done));
  }
  return bytes;
}

Task<std::string> read_to_end(Conn conn) {
  std::string received;
  for (;;) {
    Result<Buffer> chunk = co_await conn.read();
    if (cause_of(chunk) == Errc::eof) co_return received;
    received += must(std::move(chunk)).view();
  }
}

Task<std::string> read_exactly(Conn conn, std::size_t size) {
  std::string received(size, '\0');
  for (std::span<char> rest = received; !rest.empty();) {
    rest = rest.subspan(must(co_await conn.read(rest)));
  }
  co_return received;
}

Task<> echo(Conn conn) {
  while (const Result<Buffer> chunk = co_await conn.read()) {
    if (!co_await conn.write(*chunk)) break;
  }
}

Task<int> ping(Conn conn, int rounds, std::size_t size) {
  std::string message = noise(size);
  int intact = 0;
  for (int round = 0; round < rounds; ++round) {
    message.front() = static_cast<char>(round);
    must(co_await conn.write(message));
    if (co_await read_exactly(conn, size) == message) ++intact;
  }
  co_return intact;
}

Task<ConnPair> connect_to(Listener listener, SocketOptions options) {
  const DialOptions dial_options{.socket = options};
  ConnPair pair;
  pair.near = must(co_await dial(listener.address(), dial_options));
  pair.far = must(co_await listener.accept());
  co_return pair;
}

Task<ConnPair> tcp_pair(std::string_view address) {
  return connect_to(must(listen(address, {.socket = fixed_buffers})));
}

std::size_t IoRuntime::count_waiting(std::source_location started_at) {
  const std::string place = started_at.file_name() + (':' + std::to_string(started_at.line()));
  std::istringstream dump(dump_tasks());
  std::size_t count = 0;
  // A group has a line such as "2 tasks waiting in read", and then one for its origin.
  for (std::string state, origin; std::getline(dump, origin); state = origin) {
    if (origin.ends_with(place) && state.contains(" waiting in ")) count += std::stoul(state);
  }
  return count;
}

}  // namespace netpark::test
