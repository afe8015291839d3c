#pragma once

#include <cstddef>
#include <memory>

#include <netpark/io/broadcast.hpp>
#include <netpark/websocket/websocket.hpp>

namespace netpark::ws {

struct BroadcastOptions {
  /// One that is disconnected gets a close frame with 1013, "too slow".
  SlowMember slow = SlowMember::disconnect;
  std::size_t backlog = netpark::BroadcastOptions().backlog;
};

/// `netpark::Broadcast` for a server's WebSockets. A message is encoded once, and compressed once
/// if any member has agreed to that.
class Broadcast {
 public:
  using Member = netpark::Broadcast::Member;

  explicit Broadcast(const BroadcastOptions& options = {});

  /// Throws `std::invalid_argument` for a client's end, whose frames each need a mask of their own.
  Member join(const WebSocket& socket) const;

  /// Each gives how many members it was queued for.
  std::size_t publish(const Message& message, const Member* except = nullptr) const;
  std::size_t publish_binary(Bytes bytes, const Member* except = nullptr) const;
  /// Fails with `invalid_frame` if it is not UTF-8.
  Result<std::size_t> publish_text(Bytes text, const Member* except = nullptr) const;

  [[nodiscard]] std::size_t size() const noexcept;

 private:
  struct Audiences;

  std::size_t publish(Type type, Bytes payload, const Member* except) const;

  std::shared_ptr<Audiences> audiences_;
};

}  // namespace netpark::ws
