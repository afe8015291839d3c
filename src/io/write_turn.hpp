#pragma once

// A write of many steps, with a task running between them, that no other write may interrupt.
//
// A request queues in the write lane as any write does. At the front it leaves a placeholder, which
// never starts and cannot be stopped: other writes, `close_write` and the release of the socket all
// wait behind it. The turn's own writes go in before it, one at a time, and meet deadlines,
// cancellation and closing in the usual way.

#include <cstddef>

#include <netpark/base/bytes.hpp>
#include <netpark/base/error.hpp>
#include <netpark/io/detail/endpoint_operation.hpp>

#include "io/stream.hpp"
#include "poll/custom_attempt.hpp"

namespace netpark::detail {

class WriteTurn {
 public:
  class [[nodiscard]] Step : public EndpointOperation {
   public:
    Step(Stream& stream, Endpoint::Entry entry, Kind what, const void* where,
         std::size_t count) noexcept
        : EndpointOperation(&stream, WaitKind::write, what, where, count), entry_(entry) {}

    bool start() noexcept final { return fails_as_cancelled() || endpoint().submit(*this, entry_); }
    Result<void> await_resume() const {
      if (interrupted() && entry_ == Endpoint::Entry::in_turn)
        static_cast<Stream&>(endpoint()).note_cut_write();
      return io_outcome();
    }

   private:
    Endpoint::Entry entry_;
  };

  class [[nodiscard]] Request final : public Step {
   public:
    explicit Request(WriteTurn& turn) noexcept
        : Step(turn.stream_, Endpoint::Entry::for_turn, Kind::send, nullptr, 0), turn_(turn) {}

    /// It is the first of its lane.
    void grant() noexcept {
      turn_.is_held_ = true;
      endpoint().begin_turn(*this, turn_.placeholder_);
    }

   private:
    WriteTurn& turn_;
  };

  explicit WriteTurn(Stream& stream) noexcept : stream_(stream), placeholder_(stream) {}
  WriteTurn(const WriteTurn&) = delete;
  WriteTurn& operator=(const WriteTurn&) = delete;
  ~WriteTurn() {
    if (is_held_) stream_.end_turn(placeholder_);
  }

  /// Waits for earlier writes. The rest of the methods need it to have succeeded.
  Request take() noexcept { return Request(*this); }

  Step write(Bytes bytes) noexcept {
    return {stream_, Endpoint::Entry::in_turn, Kind::send, bytes.data(), bytes.size()};
  }
  /// Only on a plain socket.
  Step attempt(poll::Attempt& calls) noexcept {
    return {stream_, Endpoint::Entry::in_turn, Kind::custom_outbound, &calls, 0};
  }

  [[nodiscard]] Stream& stream() const noexcept { return stream_; }

 private:
  using Kind = poll::Operation::Kind;

  class Placeholder final : public EndpointOperation {
   public:
    explicit Placeholder(Stream& stream) noexcept
        : EndpointOperation(&stream, WaitKind::write, Kind::send) {
      set_interruption(Errc::closed);  // An endpoint stops no operation twice.
    }

   private:
    void finish() noexcept override {}
  };

  Stream& stream_;
  Placeholder placeholder_;
  bool is_held_ = false;
};

}  // namespace netpark::detail
