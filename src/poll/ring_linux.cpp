#include <liburing.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "poll/attempt.hpp"
#include "poll/descriptor.hpp"
#include "poll/ring.hpp"
#include "sys/posix.hpp"

namespace netpark::poll {
namespace {

using Kind = Operation::Kind;

constexpr std::size_t most_slices = 8;
constexpr std::size_t most_bytes = std::size_t{1} << 30;  // An entry's length has 32 bits.

class Uring final : public Ring {
 public:
  Uring() : open_(::io_uring_queue_init(capacity, &ring_, 0) == 0) {}
  Uring(const Uring&) = delete;
  Uring& operator=(const Uring&) = delete;
  ~Uring() override {
    if (open_) ::io_uring_queue_exit(&ring_);
  }

  /// That feature stands for a kernel whose socket requests honour `MSG_DONTWAIT`.
  [[nodiscard]] bool works() const noexcept {
    return open_ && (ring_.features & IORING_FEAT_POLL_32BITS) != 0;
  }

  [[nodiscard]] std::string_view name() const noexcept override { return "io_uring"; }

  [[nodiscard]] bool can_make(const Operation& operation) const noexcept override {
    if (!operation.descriptor->is_socket()) return false;
    switch (operation.kind) {
      case Kind::receive_pooled:
      case Kind::send:
        return true;
      case Kind::receive:
        return operation.size <= most_bytes;
      case Kind::receive_slices:
        return operation.size <= most_slices;
      case Kind::send_slices:
        return operation.size <= most_slices && bytes_at_stake(operation) <= sys::largest_send;
      default:
        return false;
    }
  }

  std::size_t make(std::span<Call> calls) override {
    for (std::size_t index = 0; index < calls.size(); ++index) {
      io_uring_sqe* entry = ::io_uring_get_sqe(&ring_);
      prepare(entry, *calls[index].operation, messages_[index]);
      entry->user_data = index;
    }
    // The kernel may stop short, and then takes the rest on the next call.
    std::size_t submitted = 0;
    while (submitted < calls.size()) {
      const int count = ::io_uring_submit(&ring_);
      if (count > 0) {
        submitted += static_cast<std::size_t>(count);
      } else if (count != -EINTR) {
        break;
      }
    }
    reap(calls, submitted);
    return submitted;
  }

 private:
  struct Message {
    msghdr header;
    std::array<iovec, most_slices> vectors;

    template <class Slice>
    msghdr* describe(std::span<Slice> slices) {
      std::ranges::transform(slices, vectors.begin(), sys::to_iovec<Slice>);
      header = {.msg_iov = vectors.data(), .msg_iovlen = slices.size()};
      return &header;
    }
  };

  static void prepare(io_uring_sqe* entry, Operation& operation, Message& message) {
    constexpr int receiving = MSG_DONTWAIT;
    constexpr int sending = MSG_DONTWAIT | MSG_NOSIGNAL;
    const int socket = sys::number_of(operation.descriptor->handle.get());
    switch (operation.kind) {
      case Kind::receive_pooled:
        ::io_uring_prep_recv(entry, socket, operation.buffer.data(), operation.buffer.size(),
                             receiving);
        break;
      case Kind::receive:
        ::io_uring_prep_recv(entry, socket, operation.target, operation.size, receiving);
        break;
      case Kind::receive_slices:
        ::io_uring_prep_recvmsg(entry, socket, message.describe(operation.items<MutableBytes>()),
                                receiving);
        break;
      case Kind::send:
        ::io_uring_prep_send(entry, socket, operation.target,
                             std::min(operation.size, sys::largest_send), sending);
        break;
      default:
        ::io_uring_prep_sendmsg(entry, socket, message.describe(operation.items<Bytes>()), sending);
    }
  }

  void reap(std::span<Call> calls, std::size_t count) {
    while (count > 0) {
      unsigned head = 0;
      unsigned seen = 0;
      io_uring_cqe* completion = nullptr;
      io_uring_for_each_cqe(&ring_, head, completion) {
        sys::Outcome<std::size_t>& result = calls[completion->user_data].result;
        if (completion->res >= 0) {
          result = static_cast<std::size_t>(completion->res);
        } else {
          result = std::unexpected(static_cast<std::errc>(-completion->res));
        }
        ++seen;
      }
      ::io_uring_cq_advance(&ring_, seen);
      count -= seen;
      // Should a kernel ever defer a request, it holds the buffer until the completion.
      if (count > 0) ::io_uring_wait_cqe(&ring_, &completion);
    }
  }

  io_uring ring_{};
  bool open_;
  std::array<Message, capacity> messages_;
};

}  // namespace

std::unique_ptr<Ring> Ring::open() {
  auto ring = std::make_unique<Uring>();
  return ring->works() ? std::move(ring) : nullptr;
}

}  // namespace netpark::poll
