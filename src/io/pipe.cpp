#include <netpark/io/pipe.hpp>

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <new>

#include "io/stream.hpp"

namespace netpark {
namespace {

using detail::EndpointOperation;
using Kind = poll::Operation::Kind;
using Status = poll::Operation::Status;

/// A queue of bytes that holds no memory while it is empty.
class ByteRing {
 public:
  static constexpr std::size_t capacity = std::size_t{64} * 1024;

  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  /// These return how many bytes they moved.
  std::size_t put(Bytes bytes) {
    if (memory_.empty()) memory_ = Buffer(capacity);
    const std::size_t count = std::min(bytes.size(), capacity - size_);
    const std::size_t end = (first_ + size_) % capacity;
    const std::size_t before_wrap = std::min(count, capacity - end);
    std::copy_n(bytes.data(), before_wrap, memory_.data() + end);
    std::copy_n(bytes.data() + before_wrap, count - before_wrap, memory_.data());
    size_ += count;
    return count;
  }

  std::size_t take(MutableBytes into) noexcept {
    const std::size_t count = std::min(into.size(), size_);
    const std::size_t before_wrap = std::min(count, capacity - first_);
    std::copy_n(memory_.data() + first_, before_wrap, into.data());
    std::copy_n(memory_.data(), count - before_wrap, into.data() + before_wrap);
    first_ = (first_ + count) % capacity;
    size_ -= count;
    if (size_ == 0) *this = {};
    return count;
  }

 private:
  Buffer memory_;
  std::size_t first_ = 0;
  std::size_t size_ = 0;
};

/// One direction of a pipe, with at most one operation at each end.
class Flow {
 public:
  /// True if the operation has finished.
  bool start(EndpointOperation& operation) noexcept {
    std::unique_lock lock(lock_);
    if (operation.cancelled.load(std::memory_order_relaxed)) {
      operation.status = Status::abandoned;
      return true;
    }
    parked_[operation.direction()] = &operation;
    return settle(lock, &operation);
  }

  bool withdraw(EndpointOperation& operation) noexcept {
    const std::scoped_lock lock(lock_);
    operation.cancelled.store(true, std::memory_order_relaxed);
    const auto place = std::ranges::find(parked_, &operation);
    if (place == parked_.end()) return false;
    *place = nullptr;
    operation.status = Status::abandoned;
    return true;
  }

  void end_writing() noexcept {
    change([this] { ended_ = true; });
  }
  void end_reading() noexcept {
    change([this] { unread_ = true, bytes_ = {}; });
  }
  void reset() noexcept {
    change([this] { reset_ = true, bytes_ = {}; });
  }

 private:
  template <class Change>
  void change(Change apply) noexcept {
    std::unique_lock lock(lock_);
    apply();
    settle(lock, nullptr);
  }

  /// Moves what can be moved, and reports the operations that this finishes, but for `own`.
  bool settle(std::unique_lock<detail::SpinLock>& lock, const EndpointOperation* own) noexcept {
    std::array<EndpointOperation*, 2> finished{};
    // The writer goes again, in the room that the reader has made.
    for (const poll::Direction end : {poll::outbound, poll::inbound, poll::outbound}) {
      if (parked_[end] != nullptr && advance(*parked_[end])) {
        finished[end] = std::exchange(parked_[end], nullptr);
      }
    }
    lock.unlock();
    bool own_finished = false;
    for (EndpointOperation* operation : finished) {
      if (operation == nullptr) continue;
      if (operation == own) {
        own_finished = true;
      } else {
        operation->endpoint().on_finished(*operation);
      }
    }
    return own_finished;
  }

  bool advance(EndpointOperation& operation) noexcept {
    if (reset_) return operation.fail(std::errc::connection_reset);
    try {
      return operation.direction() == poll::outbound ? write(operation) : read(operation);
    } catch (const std::bad_alloc&) {
      return operation.fail(std::errc::not_enough_memory);
    }
  }

  bool write(EndpointOperation& operation) {
    if (unread_) return operation.fail(std::errc::broken_pipe);
    while (bytes_.size() < ByteRing::capacity) {
      const Bytes next = operation.kind == Kind::send ? Bytes(operation.items<std::byte>())
                                                      : operation.items<Bytes>().front();
      if (operation.advance(bytes_.put(next))) return true;
    }
    return false;
  }

  bool read(EndpointOperation& operation) {
    if (bytes_.size() == 0) {
      if (ended_) operation.status = Status::end_of_stream;
      return ended_;
    }
    if (operation.kind == Kind::receive_pooled) {
      operation.buffer = Buffer(bytes_.size());
      operation.transferred = bytes_.take(operation.buffer);
    } else if (operation.kind == Kind::receive) {
      operation.transferred = bytes_.take(operation.items<std::byte>());
    } else if (operation.kind == Kind::receive_slices) {
      for (const MutableBytes piece : operation.items<MutableBytes>()) {
        operation.transferred += bytes_.take(piece);
      }
    }
    return true;
  }

  detail::SpinLock lock_;
  std::array<EndpointOperation*, 2> parked_{};
  ByteRing bytes_;
  bool ended_ = false;
  bool unread_ = false;
  bool reset_ = false;
};

class PipeEnd final : public detail::Stream {
 public:
  PipeEnd(const Address& name, std::shared_ptr<Flow> in, std::shared_ptr<Flow> out) noexcept
      : Stream(name), in_(std::move(in)), out_(std::move(out)) {}

 private:
  Flow& flow_of(const Operation& operation) const noexcept {
    return operation.waits_for() == detail::WaitKind::read ? *in_ : *out_;
  }

  bool transfer(Operation& operation) noexcept override {
    return flow_of(operation).start(operation);
  }
  bool withdraw(Operation& operation) noexcept override {
    return flow_of(operation).withdraw(operation);
  }
  void end_writing() noexcept override { out_->end_writing(); }

  void release(Closing how) noexcept override {
    if (how == Closing::by_reset) {
      out_->reset();
      in_->reset();
    } else {
      out_->end_writing();
      in_->end_reading();
    }
  }

  std::shared_ptr<Flow> in_;
  std::shared_ptr<Flow> out_;
};

}  // namespace

std::pair<Conn, Conn> pipe() {
  const Address name = Address::named("pipe");
  const auto there = std::make_shared<Flow>();
  const auto back = std::make_shared<Flow>();
  return {Conn(detail::EndpointHandle(new PipeEnd(name, back, there))),
          Conn(detail::EndpointHandle(new PipeEnd(name, there, back)))};
}

}  // namespace netpark
