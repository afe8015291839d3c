#include "io/splice_pipes.hpp"

#include <mutex>
#include <utility>
#include <vector>

#include "base/immortal.hpp"

namespace netpark::detail {
namespace {

struct PipePool {
  PipePool() { idle.reserve(SplicePipes::most_pipes); }

  sys::SplicePipe take_idle_locked() noexcept {
    sys::SplicePipe pipe = std::move(idle.back());
    idle.pop_back();
    return pipe;
  }

  std::mutex mutex;
  std::vector<sys::SplicePipe> idle;
  std::size_t open = 0;  // Idle or borrowed.
  std::size_t users = 0;
};

}  // namespace

SplicePipes::SplicePipes() {
  auto& pool = immortal<PipePool>();
  const std::scoped_lock lock(pool.mutex);
  ++pool.users;
}

SplicePipes::~SplicePipes() {
  auto& pool = immortal<PipePool>();
  const std::scoped_lock lock(pool.mutex);
  --pool.users;
  if (borrowed_.reader.get() != sys::Handle::none) {
    --pool.open;
  } else if (pool.open > pool.users) {
    borrowed_ = pool.take_idle_locked();  // It closes with this object, after the lock.
    --pool.open;
  }
}

bool SplicePipes::borrow() noexcept {
  auto& pool = immortal<PipePool>();
  const std::scoped_lock lock(pool.mutex);
  if (!pool.idle.empty()) {
    borrowed_ = pool.take_idle_locked();
    return true;
  }
  if (pool.open == most_pipes) return false;
  sys::Outcome<sys::SplicePipe> opened = sys::open_splice_pipe(pipe_capacity);
  if (!opened) return false;
  borrowed_ = std::move(*opened);
  ++pool.open;
  return true;
}

void SplicePipes::give_back() noexcept {
  auto& pool = immortal<PipePool>();
  const std::scoped_lock lock(pool.mutex);
  pool.idle.push_back(std::move(borrowed_));
}

}  // namespace netpark::detail
