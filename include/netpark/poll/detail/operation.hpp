#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <system_error>
#include <utility>

#include <netpark/base/buffer.hpp>
#include <netpark/base/bytes.hpp>

namespace netpark::poll {

struct Descriptor;

/// A descriptor's two directions, which run and end independently.
enum Direction : std::uint8_t { inbound, outbound };

/// One request to a driver, and its outcome. Its owner keeps it alive and in place from its start
/// until it has finished, which it does exactly once.
struct Operation {
  enum class Kind : std::uint8_t {
    receive,          ///< Into `size` bytes at `target`.
    receive_slices,   ///< Into `size` `MutableBytes` at `target`.
    receive_pooled,   ///< Into `buffer`, which the driver takes once there are bytes.
    peek,             ///< Finishes when a receive would, and takes nothing.
    accept,           ///< Into the `sys::Accepted` at `target`.
    custom_inbound,   ///< Whatever the `Attempt` at `target` does, which waits to read.
    send,             ///< All of `size` bytes at `target`.
    send_slices,      ///< All of `size` `Bytes` at `target`, which are used up in place.
    connect,          ///< To the `Address` at `target`.
    custom_outbound,  ///< Whatever the `Attempt` at `target` does, which waits to write.
  };

  enum class Status : std::uint8_t {
    succeeded,
    end_of_stream,
    failed,     ///< With `error`.
    abandoned,  ///< It was cancelled.
    orphaned,   ///< Its driver has retired. Start it again on another.
  };

  Operation(Kind what, const void* where, std::size_t count) noexcept
      : target(const_cast<void*>(where)), size(count), kind(what) {}
  /// Only before its start.
  Operation(Operation&& other) noexcept
      : target(other.target), size(other.size), buffer(std::move(other.buffer)), kind(other.kind) {}

  [[nodiscard]] Direction direction() const noexcept {
    return kind >= Kind::send ? outbound : inbound;
  }

  template <class Item>
  [[nodiscard]] std::span<Item> items() const noexcept {
    return {static_cast<Item*>(target), size};
  }

  /// Finishes it as `failed`. Returns true, for callers that answer "has it finished?".
  bool fail(std::errc cause) noexcept {
    status = Status::failed;
    error = cause;
    return true;
  }

  /// Records that `count` more bytes of a send have gone. True if they were the last.
  bool advance(std::size_t count) noexcept;

  Operation* next_in_queue = nullptr;
  Descriptor* descriptor = nullptr;
  void* target;
  std::size_t size;
  std::size_t transferred = 0;
  Buffer buffer;
  std::errc error{};
  Kind kind;
  Kind after_peek = Kind::peek;  ///< For its owner, if the `peek` stands in for a receive.
  Status status : 3 = Status::succeeded;
  /// Make a call before waiting, even if no event has said that it may succeed.
  bool eager : 1 = false;
  bool attempted : 1 = false;
  /// Set, from any thread, under the lock that it would park with.
  std::atomic<bool> cancelled{false};
};

}  // namespace netpark::poll
