#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include <netpark/base/buffer.hpp>
#include <netpark/base/bytes.hpp>
#include <netpark/base/error.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/io/framing.hpp>

namespace netpark {

/// What happens to a member that has fallen too far behind. No message is ever cut.
enum class SlowMember : std::uint8_t {
  disconnect,   ///< It gets what was queued, and the farewell, and is closed.
  drop_oldest,  ///< Its oldest waiting messages make room.
  keep_latest,  ///< All its waiting messages give way to the new one.
};

struct BroadcastOptions {
  SlowMember slow = SlowMember::disconnect;
  /// How many bytes may wait for a member behind the message that is next to go. Each counts for
  /// 32 more than its size. Members share the memory of a message.
  std::size_t backlog = std::size_t{8} << 20;
  /// The last bytes for a member that is disconnected, encoded as a message is.
  Buffer farewell;
};

/// Sends each message to many connections, through their outboxes: it is encoded once, and no
/// member waits for another. Copies of the handle share it. Any task or thread may call any method,
/// and all members see the messages in the same order.
class Broadcast {
  class Room;

 public:
  /// A connection's place in a broadcast, until this is destroyed. It does not keep it open.
  class [[nodiscard]] Member {
   public:
    Member() = default;
    Member(Member&& other) noexcept { *this = std::move(other); }
    Member& operator=(Member&& other) noexcept;
    ~Member() { leave(); }

    /// Takes no more messages, and leaves the connection open.
    void leave() noexcept;
    /// How many messages it has missed by being slow. Under `disconnect`, any is the reason that
    /// its connection was closed.
    [[nodiscard]] std::uint32_t missed() const noexcept;

   private:
    friend class Room;

    std::shared_ptr<Room> room_;
    // The room's lock guards these.
    std::uint32_t seat_ = 0;
    std::uint32_t missed_ = 0;
  };

  explicit Broadcast(BroadcastOptions options = {});
  /// A move copies too, so no handle is ever empty.
  Broadcast(const Broadcast&) = default;
  Broadcast& operator=(const Broadcast&) = default;

  /// The connection gets every message that is published from now on.
  Member join(const Conn& conn) const;

  /// Queues a message for every open member but `except`, and gives their number. It never waits.
  std::size_t publish(Bytes message, const Member* except = nullptr) const {
    return publish(std::span(&message, 1), except);
  }
  /// The same, for a message in pieces.
  std::size_t publish(std::span<const Bytes> pieces, const Member* except = nullptr) const;
  /// The same, for the frame around `payload`. It fails as `Conn::write_frame` does for a payload
  /// that cannot be one.
  Result<std::size_t> publish_frame(const Framing& framing, Bytes payload,
                                    const Member* except = nullptr) const;

  /// How many members it has.
  [[nodiscard]] std::size_t size() const noexcept;

 private:
  std::shared_ptr<Room> room_;
};

}  // namespace netpark
