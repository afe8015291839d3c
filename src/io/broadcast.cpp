#include <netpark/io/broadcast.hpp>

#include <mutex>
#include <vector>

#include <netpark/io/fanout.hpp>

#include "io/stream.hpp"

namespace netpark {
namespace {

using detail::Message;
using detail::Stream;

/// How many members ahead the cache is asked for.
constexpr std::size_t prefetch_distance = 8;

Stream::Overflow overflow_for(SlowMember policy) noexcept {
  if (policy == SlowMember::disconnect) return Stream::Overflow::refuse;
  return policy == SlowMember::drop_oldest ? Stream::Overflow::drop_enough
                                           : Stream::Overflow::drop_all;
}

}  // namespace

/// The lock is held for the whole of a message's round, which is what gives messages one order.
class Broadcast::Room {
 public:
  explicit Room(BroadcastOptions options) noexcept : options_(std::move(options)) {}

  static Member join(const std::shared_ptr<Room>& room, Stream* stream) {
    Member member;
    if (stream == nullptr) return member;
    {
      const std::scoped_lock lock(room->mutex_);
      member.seat_ = static_cast<std::uint32_t>(room->seats_.size());
      room->seats_.push_back({stream, &member});
    }
    stream->add_reference();
    member.room_ = room;
    return member;
  }

  void leave(const Member& member) noexcept {
    Stream* stream = nullptr;
    {
      const std::scoped_lock lock(mutex_);
      const std::uint32_t place = member.seat_;
      stream = std::exchange(seats_[place], seats_.back()).stream;
      seats_[place].member->seat_ = place;
      seats_.pop_back();
      if (seats_.size() < seats_.capacity() / 4) {
        seats_.shrink_to_fit();
        packer_ = {};
      }
    }
    stream->drop_reference();
  }

  void move(const Member& from, Member& to) noexcept {
    const std::scoped_lock lock(mutex_);
    to.seat_ = from.seat_;
    to.missed_ = from.missed_;
    seats_[to.seat_].member = &to;
  }

  std::uint32_t missed_by(const Member& member) noexcept {
    const std::scoped_lock lock(mutex_);
    return member.missed_;
  }

  std::size_t size() noexcept {
    const std::scoped_lock lock(mutex_);
    return seats_.size();
  }

  std::size_t publish(const Message& message, const Member* except) {
    const std::scoped_lock lock(mutex_);
    if (seats_.empty() || message.size() == 0) return 0;
    const Buffer encoded =
        except == nullptr ? packer_.pack(message.pieces(), seats_.size()) : message.copy();
    detail::SpreadDeferral outboxes(seats_.size());
    std::size_t reached = 0;
    for (std::size_t place = 0; place < seats_.size(); ++place) {
      if (place + prefetch_distance < seats_.size()) {
        __builtin_prefetch(seats_[place + prefetch_distance].stream, 1);
      }
      const Seat seat = seats_[place];
      if (seat.member == except) continue;
      const Stream::Shared shared =
          seat.stream->share(encoded, this, options_.backlog, overflow_for(options_.slow));
      if (shared.to_start != nullptr) outboxes.add(*shared.to_start);
      if (shared.dropped != 0) seat.member->missed_ += static_cast<std::uint32_t>(shared.dropped);
      if (shared.queued) ++reached;
      if (shared.queued.refusal == Errc::outbox_full) disconnect_locked(seat);
    }
    return reached;
  }

 private:
  struct Seat {
    Stream* stream;
    Member* member;
  };

  void disconnect_locked(const Seat& seat) const noexcept {
    ++seat.member->missed_;
    if (const Bytes farewell = options_.farewell; farewell.size() != 0) {
      // As the last, so that no other task's write gets in between it and the close.
      (void)seat.stream->enqueue_urgently(detail::Message({&farewell, 1}), true);
    }
    seat.stream->close_for_handle(Stream::Closing::gracefully);
  }

  const BroadcastOptions options_;
  std::mutex mutex_;
  std::vector<Seat> seats_;
  Packer packer_;
};

Broadcast::Member& Broadcast::Member::operator=(Member&& other) noexcept {
  if (this == &other) return *this;
  leave();
  room_ = std::move(other.room_);
  if (room_) {
    room_->move(other, *this);
  } else {
    missed_ = other.missed_;
  }
  return *this;
}

void Broadcast::Member::leave() noexcept {
  if (room_) std::exchange(room_, nullptr)->leave(*this);
}

std::uint32_t Broadcast::Member::missed() const noexcept {
  return room_ ? room_->missed_by(*this) : missed_;
}

Broadcast::Broadcast(BroadcastOptions options)
    : room_(std::make_shared<Room>(std::move(options))) {}

Broadcast::Member Broadcast::join(const Conn& conn) const {
  return Room::join(room_, detail::stream_of(conn));
}

std::size_t Broadcast::publish(std::span<const Bytes> pieces, const Member* except) const {
  return room_->publish(Message(pieces), except);
}

Result<std::size_t> Broadcast::publish_frame(const Framing& framing, Bytes payload,
                                             const Member* except) const {
  using Outcome = Result<std::size_t>;
  return detail::with_envelope(
      framing, payload,
      [&](const Framing::Envelope& envelope) {
        return Outcome(publish(detail::pieces_of(envelope, payload), except));
      },
      [](Errc why) { return Outcome(std::unexpected(Error(why, "publish"))); });
}

std::size_t Broadcast::size() const noexcept { return room_->size(); }

}  // namespace netpark
