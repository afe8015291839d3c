#include "fiber/stack_pool.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <vector>

#include <netpark/base/detail/intrusive_list.hpp>
#include <netpark/base/detail/spin_lock.hpp>

#include "base/immortal.hpp"
#include "fiber/stack_memory.hpp"

namespace netpark::detail {
namespace {

/// The most stack in one slab, and what stays warm of each size for good.
constexpr std::size_t batch_bytes = std::size_t{8} * 1024 * 1024;
/// What may be warm of each size while it is being reused.
constexpr std::size_t most_warm_bytes = 64 * batch_bytes;
/// A worker does it between tasks, and each takes a system call.
constexpr std::size_t most_cooled_per_trim = 512;

struct Reservation {
  explicit Reservation(std::size_t size) : pages(stack_memory::reserve(size)) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { stack_memory::release(pages); }

  stack_memory::Pages pages;
};

}  // namespace

struct StackSlab : ListNode<StackSlab> {
  explicit StackSlab(std::size_t stack_size)
      : capacity(std::max<std::size_t>(batch_bytes / stack_size, 1)),
        reservation(capacity * (Stack::guard_size + stack_size)) {
    vacant.reserve(capacity);
    for (auto rest = reservation.pages; !rest.empty();) {
      const auto guard = rest.first(Stack::guard_size);
      if (!stack_memory::mark_as_guard(guard) && !stack_memory::protect_as_guard(guard)) {
        throw std::bad_alloc();
      }
      vacant.push_back(guard.data() + guard.size());
      rest = rest.subspan(guard.size() + stack_size);
    }
  }

  const std::size_t capacity;
  const Reservation reservation;
  std::vector<std::byte*> vacant;  // Guarded by its shelf's lock.
};

namespace {

/// The stacks of one size. It makes no system call under its lock.
class Shelf {
 public:
  Stack take(std::size_t size) {
    if (const std::optional<Stack> stack = take_spare(size)) return *stack;
    auto slab = std::make_unique<StackSlab>(size);
    const std::scoped_lock lock(lock_);
    with_room_.push_front(*slab.release());
    return take_cold(size);
  }

  void give_back(Stack stack) noexcept {
    if (!keep_warm(stack)) cool(stack);
  }

  void trim(Trim how_much) noexcept {
    if (how_much == Trim::all) start_period();
    const std::size_t most = how_much == Trim::all ? SIZE_MAX : most_cooled_per_trim;
    for (std::size_t cooled = 0; cooled < most; ++cooled) {
      const std::optional<Stack> stack = take_unneeded();
      if (!stack) break;
      cool(*stack);
    }
    start_period();
  }

 private:
  void start_period() noexcept {
    const std::scoped_lock lock(lock_);
    unneeded_ = warm_.size();
    if (has_surplus()) trim_request = &trim_stacks;
  }

  void cool(Stack stack) noexcept {
    stack_memory::discard(stack.memory);
    if (vacate(stack)) delete stack.slab;
  }

  /// The caller holds the lock.
  [[nodiscard]] bool has_surplus() const noexcept {
    return !warm_.empty() && warm_.size() > batch_bytes / warm_.front().memory.size();
  }

  std::optional<Stack> take_unneeded() noexcept {
    const std::scoped_lock lock(lock_);
    if (unneeded_ == 0 || !has_surplus()) return std::nullopt;
    const Stack stack = warm_.front();
    warm_.pop_front();
    --unneeded_;
    return stack;
  }

  std::optional<Stack> take_spare(std::size_t size) noexcept {
    const std::scoped_lock lock(lock_);
    if (warm_.empty()) return with_room_.empty() ? std::nullopt : std::optional(take_cold(size));
    const Stack stack = warm_.back();
    warm_.pop_back();
    unneeded_ = std::min(unneeded_, warm_.size());
    return stack;
  }

  /// The caller holds the lock, and a slab has room.
  Stack take_cold(std::size_t size) noexcept {
    StackSlab& slab = *with_room_.front();
    const Stack stack{{slab.vacant.back(), size}, &slab};
    slab.vacant.pop_back();
    if (slab.vacant.empty()) with_room_.remove(slab);
    return stack;
  }

  bool keep_warm(Stack stack) noexcept try {
    const std::scoped_lock lock(lock_);
    if (warm_.size() >= most_warm_bytes / stack.memory.size()) return false;
    warm_.push_back(stack);
    if (has_surplus() && trim_request.load() == nullptr) trim_request = &trim_stacks;
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }

  /// True if the slab is now unused, and off the shelf.
  bool vacate(Stack stack) noexcept {
    StackSlab& slab = *stack.slab;
    const std::scoped_lock lock(lock_);
    if (slab.vacant.empty()) with_room_.push_front(slab);
    slab.vacant.push_back(stack.memory.data());
    if (slab.vacant.size() < slab.capacity) return false;
    with_room_.remove(slab);
    return true;
  }

  SpinLock lock_;
  std::deque<Stack> warm_;    // The longest unused first.
  std::size_t unneeded_ = 0;  // The fewest that it has held since the last trim.
  List<StackSlab> with_room_;
};

using Shelves = std::array<Shelf, std::countr_zero(Stack::largest) + 1>;

Shelf& shelf_for(std::size_t size) {
  return immortal<Shelves>()[static_cast<std::size_t>(std::countr_zero(size))];
}

}  // namespace

Stack take_stack(std::size_t size) {
  if (size > Stack::largest) throw std::bad_alloc();
  size = std::bit_ceil(std::max({size, Stack::smallest, stack_memory::page_size()}));
  return shelf_for(size).take(size);
}

void trim_stacks(Trim how_much) noexcept {
  for (Shelf& shelf : immortal<Shelves>()) shelf.trim(how_much);
}

void give_back(Stack stack) noexcept { shelf_for(stack.memory.size()).give_back(stack); }

}  // namespace netpark::detail
