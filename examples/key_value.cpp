// A key-value server that redis-cli and redis-benchmark can drive. It is written as if commands
// came one at a time; the replies to a pipeline still leave in one system call.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <variant>

#include <netpark/netpark.hpp>

#include "example.hpp"
#include "resp.hpp"

namespace np = netpark;
using namespace std::literals;

constexpr example::Resp resp;

/// One pinned worker runs every task, so it needs no lock.
class Store {
 public:
  [[nodiscard]] const np::Buffer* get(std::string_view key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? nullptr : &found->second;
  }

  /// False if there is no room.
  bool set(std::string_view key, std::string_view value) {
    auto entry = values_.find(key);
    const std::size_t freed = entry == values_.end() ? 0 : cost(key, entry->second.view());
    const std::size_t used = used_ - freed + cost(key, value);
    if (used > most_bytes) return false;
    if (entry == values_.end()) entry = values_.emplace(key, np::Buffer()).first;
    entry->second = np::Buffer::copy_of(value);  // A reply may still share the old one.
    used_ = used;
    return true;
  }

 private:
  static constexpr std::size_t most_bytes = std::size_t{1} << 30;

  static std::size_t cost(std::string_view key, std::string_view value) {
    constexpr std::size_t bookkeeping = 128;
    return bookkeeping + key.size() + value.size();
  }

  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
  };

  std::unordered_map<std::string, np::Buffer, Hash, std::equal_to<>> values_;
  std::size_t used_ = 0;
};

/// Encoded text, or the bytes of a bulk string.
using Reply = std::variant<std::string_view, np::Buffer>;

/// `name` is all small letters; `word` may be in either case.
bool is(std::string_view word, std::string_view name) {
  return std::ranges::equal(word, name, {}, [](char letter) { return letter | 0x20; });
}

/// redis-benchmark asks for these two.
std::string_view setting(std::string_view name) {
  if (is(name, "save")) return "*2\r\n$4\r\nsave\r\n$0\r\n\r\n";
  if (is(name, "appendonly")) return "*2\r\n$10\r\nappendonly\r\n$2\r\nno\r\n";
  return "*0\r\n";
}

Reply execute(const example::Command& command, Store& store) {
  const auto& [name, first, second] = command.words;
  const std::size_t size = command.size;
  if (is(name, "get") && size == 2) {
    const np::Buffer* value = store.get(first);
    return value != nullptr ? Reply(*value) : "$-1\r\n"sv;
  }
  if (is(name, "set") && size == 3) {
    return store.set(first, second) ? "+OK\r\n"sv : "-OOM the store is full\r\n"sv;
  }
  if (is(name, "ping") && size == 1) return "+PONG\r\n"sv;
  if ((is(name, "ping") || is(name, "echo")) && size == 2) return np::Buffer::copy_of(first);
  if (is(name, "config") && is(first, "get") && size == 3) return setting(second);
  if (is(name, "command")) return "*0\r\n"sv;  // redis-cli asks, for its hints.
  return size == 0 ? ""sv : "-ERR unknown command, or wrong number of arguments\r\n"sv;
}

np::Task<> converse(np::Conn conn, Store& store) {
  for (;;) {
    const auto frame = co_await conn.read_frame(resp);
    if (!frame) {
      if (frame.error() == np::Errc::invalid_frame || frame.error() == np::Errc::frame_too_large) {
        (void)conn.try_write("-ERR Protocol error: " + frame.error().code().message() + "\r\n");
      }
      co_return;
    }
    Reply reply = execute(example::Resp::parse(frame->view()), store);
    if (auto* bulk = std::get_if<np::Buffer>(&reply)) {
      if (!co_await conn.write_frame(resp, std::move(*bulk))) co_return;
    } else {
      if (!co_await conn.enqueue(std::get<std::string_view>(reply))) co_return;
    }
  }
}

np::Task<> serve_store(np::Listener listener) {
  Store store;
  (void)co_await np::serve(
      listener, [&store](const np::Conn& conn) { return converse(conn, store); }, {.grace = 0s});
}

int main(int argc, char** argv) {
  const auto listener = example::listen(argc, argv);
  if (!listener) return 1;
  np::run(example::until_signalled(listener->address(), serve_store(*listener)),
          {.workers = 1, .scheduling = np::Scheduling::pinned});
}
