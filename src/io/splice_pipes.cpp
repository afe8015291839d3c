#include "io/splice_pipes.hpp"

#include <mutex>
#include <utility>
#include <vector>

#include "base/immortal.hpp"

namespace netpark::detail {
namespace {

// A larger pipe needs fewer calls, but Linux shrinks all of a user's new pipes once they add up to
// 64 MiB. So only the first are large, and a full pool comes to 50 MiB.
constexpr std::size_t large_capacity = std::size_t{1} << 20;
constexpr std::size_t small_capacity = std::size_t{256} << 10;
constexpr std::size_t most_large_pipes = 24;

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
  std::size_t open_large = 0;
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
  if (borrowed_.reader.get() == sys::Handle::none) {
    if (pool.open <= pool.users) return;
    borrowed_ = pool.take_idle_locked();  // It closes with this object, after the lock.
  }
  --pool.open;
  if (borrowed_.capacity == large_capacity) --pool.open_large;
}

bool SplicePipes::borrow() noexcept {
  auto& pool = immortal<PipePool>();
  const std::scoped_lock lock(pool.mutex);
  if (!pool.idle.empty()) {
    borrowed_ = pool.take_idle_locked();
    return true;
  }
  if (pool.open == most_pipes) return false;
  const bool is_large = pool.open_large < most_large_pipes;
  auto opened = sys::open_splice_pipe(is_large ? large_capacity : small_capacity);
  if (!opened) return false;
  borrowed_ = std::move(*opened);
  ++pool.open;
  if (is_large) ++pool.open_large;
  return true;
}

void SplicePipes::give_back() noexcept {
  auto& pool = immortal<PipePool>();
  const std::scoped_lock lock(pool.mutex);
  pool.idle.push_back(std::move(borrowed_));
}

}  // namespace netpark::detail
