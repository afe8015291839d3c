#include "io/splice.hpp"

#include <atomic>

#include "poll/descriptor.hpp"

namespace netpark::detail {
namespace {

constexpr std::size_t most_per_splice = std::size_t{1} << 20;

}  // namespace

SpliceIn::SpliceIn(Stream& from, SplicePipes& pipes) noexcept
    : EndpointOperation(&from, WaitKind::read, Kind::custom_inbound, nullptr, most_per_splice),
      pipes_(pipes) {
  target = static_cast<Attempt*>(this);
}

sys::Outcome<poll::Attempt::Progress> SpliceIn::make(poll::Operation& /*self*/) noexcept {
  const sys::Handle socket = descriptor->handle.get();
  // Only a peek may say "wait": a splice says so at the urgent mark too, where no event need come.
  if (!has_peeked_) {
    has_peeked_ = true;
    if (const auto peeked = sys::peek(socket); !peeked) return std::unexpected(peeked.error());
  }
  if (!pipes_.borrow()) return Progress::finished;
  const sys::Outcome<std::size_t> moved = sys::splice_in(socket, pipes_.borrowed(), size);
  transferred = moved.value_or(0);
  if (transferred == 0) pipes_.give_back();
  // The system reports a connection's error once, so it cannot be left to the plain read.
  if (!moved && !poll::says_to_try_again(moved.error())) return std::unexpected(moved.error());
  return Progress::finished;
}

Result<std::size_t> SpliceIn::await_resume() const {
  if (!succeeded()) return failure();
  return transferred;
}

SpliceOut::SpliceOut(Stream& to, SplicePipes& pipes, std::size_t count) noexcept
    : EndpointOperation(&to, WaitKind::write, Kind::custom_outbound, nullptr, count),
      pipes_(pipes) {
  target = static_cast<Attempt*>(this);
}

sys::Outcome<poll::Attempt::Progress> SpliceOut::make(poll::Operation& /*self*/) noexcept {
  const sys::Outcome<std::size_t> moved =
      sys::splice_out(pipes_.borrowed(), descriptor->handle.get(), size);
  if (!moved) return std::unexpected(moved.error());
  // `Stream::progress` looks at it from another thread.
  std::atomic_ref(transferred).store(transferred + *moved, std::memory_order_relaxed);
  size -= *moved;
  if (size != 0) return Progress::partial;
  pipes_.give_back();
  return Progress::finished;
}

}  // namespace netpark::detail
