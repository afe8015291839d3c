#include <gtest/gtest.h>

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <span>
#include <string>
#include <vector>

#include <netpark/io/pipe.hpp>

#include "base/sanitizer.hpp"
#include "support/io_harness.hpp"

#if defined(NETPARK_ADDRESS_SANITIZER) || defined(__SANITIZE_THREAD__)
#define NETPARK_SANITIZER_OWNS_MALLOC
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define NETPARK_SANITIZER_OWNS_MALLOC
#endif
#endif

namespace {

/// Of the calling thread, so that nothing left by other tests counts.
constinit thread_local std::size_t allocations = 0;

}  // namespace

// Every form of operator new ends in one of these.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {
#ifdef NETPARK_SANITIZER_OWNS_MALLOC
void __sanitizer_malloc_hook(const volatile void* /*memory*/, std::size_t /*size*/) {
  ++allocations;
}
#else
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* memory, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

void* malloc(std::size_t size) noexcept { return ++allocations, __libc_malloc(size); }
void* calloc(std::size_t count, std::size_t size) noexcept {
  return ++allocations, __libc_calloc(count, size);
}
void* realloc(void* memory, std::size_t size) noexcept {
  return ++allocations, __libc_realloc(memory, size);
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return ++allocations, __libc_memalign(alignment, size);
}
int posix_memalign(void** memory, std::size_t alignment, std::size_t size) noexcept {
  *memory = aligned_alloc(alignment, size);
  return *memory != nullptr ? 0 : ENOMEM;
}
#endif
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

namespace netpark::test {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t connections = 4;
constexpr std::size_t warm_up_rounds = 50;
constexpr std::size_t measured_rounds = 200;

struct Traffic {
  bool over_tcp = true;
  std::size_t size = 64;
  Deadline read_deadline;
};

/// It awaits no task in its loop: under AddressSanitizer, frames come from malloc by design.
Task<std::size_t> count_allocations(Traffic traffic) {
  std::vector<ConnPair> pairs(connections);
  for (ConnPair& pair : pairs) {
    std::tie(pair.near, pair.far) = pipe();
    if (traffic.over_tcp) pair = co_await tcp_pair();
    pair.near.set_read_deadline(traffic.read_deadline);
    go(echo(pair.far));
  }
  std::string message = noise(traffic.size);
  std::size_t before = 0;
  for (std::size_t round = 0; round < warm_up_rounds + measured_rounds; ++round) {
    if (round == warm_up_rounds) before = allocations;
    for (const ConnPair& pair : pairs) must(co_await pair.near.write(message));
    for (const ConnPair& pair : pairs) {
      for (std::span<char> rest = message; !rest.empty();) {
        rest = rest.subspan(must(co_await pair.near.read(rest)));
      }
    }
  }
  co_return allocations - before;
}

/// With one worker and no monitor, all of the work is on the calling thread.
std::size_t allocations_of(const Traffic& traffic) {
  return run(count_allocations(traffic), {.workers = 1, .monitor = {.enabled = false}});
}

TEST(Allocations, TheCounterSeesMallocAndOperatorNew) {
  const std::size_t before = allocations;
  void* volatile memory = std::malloc(1);
  std::free(memory);
  memory = ::operator new(1);
  ::operator delete(memory);
  memory = ::operator new(64, std::align_val_t{64});
  ::operator delete(memory, std::align_val_t{64});
  EXPECT_EQ(allocations - before, 3U);
}

TEST(Allocations, ASteadyEchoMakesNone) {
  EXPECT_EQ(allocations_of({.size = 64}), 0U);
  EXPECT_EQ(allocations_of({.size = 30'000}), 0U);
  EXPECT_EQ(allocations_of({.over_tcp = false}), 0U);
}

TEST(Allocations, ADeadlineAddsNone) {
  // Each read takes one pooled timer, which AddressSanitizer's build gets from malloc.
  const std::size_t timers = detail::address_sanitizer ? connections * measured_rounds : 0;
  EXPECT_EQ(allocations_of({.read_deadline = 1h}), timers);
}

}  // namespace
}  // namespace netpark::test
