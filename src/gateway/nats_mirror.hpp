#pragma once

// Copies the stream into the hub, and sees to it that an id never has two meanings.
//
// JetStream acknowledges before it syncs. A broker that loses power can come back without the end
// of its stream, and then gives those sequence numbers out again. So on each new connection:
//
// - A node that was following the stream is a witness. It checks that the last message it saw is
//   still there, and was stored at the same nanosecond. If so, it seals the stream. A publish is
//   acknowledged only once its node's mirror has it, so this covers all that the node has promised.
// - Any other node cannot tell, and looks for the seal, which a restart of the broker breaks.
//
// If the check fails, or no witness comes, the node makes the stream anew. That is a new epoch,
// and so a gap for every client of every node. A new epoch for every restart would be simpler, but
// would send all clients to the back end for their state whenever the broker is upgraded.

#include <cstdint>
#include <optional>

#include <netpark/runtime/task.hpp>

#include "gateway/hub.hpp"
#include "gateway/nats_link.hpp"
#include "gateway/nats_stream.hpp"
#include "gateway/nats_watermark.hpp"

namespace netpark::gateway::nats {

/// What a node remembers from one connection to the next, beside the hub's cursor.
struct Testimony {
  std::optional<std::uint64_t> epoch;     // That it has caught up with.
  std::optional<std::int64_t> stored_at;  // Of the message at the cursor, if it saw that.
};

/// It lasts for one connection. Its methods throw `Failure`, also when they are cancelled.
class Mirror {
 public:
  Mirror(Hub& hub, Testimony& testimony, Link& link, Stream& stream, StreamState state) noexcept;

  /// Brings the hub from its cursor to the end of the stream.
  Task<> catch_up();
  /// Keeps it there. It ends only by throwing.
  Task<> follow();

  /// As it was when the mirror began.
  [[nodiscard]] const StreamState& state() const noexcept { return state_; }
  /// The last sequence number that the hub has from this connection.
  [[nodiscard]] Watermark& progress() noexcept { return progress_; }

 private:
  Task<> wait_for_seal();
  Task<> give_up_on_epoch(const char* reason);

  Task<> take_deliveries();
  /// Fails if a delivery was lost.
  void count(const Message& delivery);
  /// Gives a stored message that is past the cursor to the hub, if it is one for a topic.
  bool copy_to_hub(const Message& message);
  Task<> take_other(const Message& message);
  Task<> pass_hole_up_to(std::uint64_t sequence);

  Hub& hub_;
  Testimony& testimony_;
  Link& link_;
  Stream& stream_;
  const StreamState state_;
  Watermark progress_;
  std::uint64_t cursor_ = 0;     // The hub's.
  std::uint64_t position_ = 0;   // The consumer's, in the stream. It may start behind the cursor.
  std::uint64_t delivered_ = 0;  // By the consumer.
  bool has_met_foreign_message_ = false;
};

}  // namespace netpark::gateway::nats
