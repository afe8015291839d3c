#include "gateway/socket_memory.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include <netpark/runtime/diagnostics.hpp>
#include <netpark/runtime/process.hpp>

#include "cli/scripted_server.hpp"
#include "gateway/harness.hpp"
#include "support/io_harness.hpp"

namespace netpark::gateway {
namespace {

/// By how much the figure grows when `size` bytes are mapped, and then when they are touched.
struct Growth {
  static constexpr std::int64_t size = std::int64_t{32} << 20;

  Growth() {
    const auto resident = [] { return static_cast<std::int64_t>(resident_memory()); };
    const std::int64_t before = resident();
    void* pages = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mapped = resident() - before;
    std::memset(pages, 1, size);
    touched = resident() - before;
    ::munmap(pages, size);
  }

  [[nodiscard]] bool is_right() const { return mapped < size / 2 && touched > size / 2; }

  std::int64_t mapped = 0;
  std::int64_t touched = 0;
};

TEST(ResidentMemory, CountsPagesOnceTheyAreTouched) {
  const Growth growth;
  EXPECT_TRUE(growth.is_right()) << growth.mapped << ", then " << growth.touched;
}

TEST(ResidentMemoryDeathTest, IsAForkedChildsOwn) {
  ASSERT_GT(resident_memory(), 0U);
  EXPECT_EXIT(std::_Exit(Growth().is_right() ? 0 : 1), testing::ExitedWithCode(0), "");
}

TEST(ResidentMemory, IsKnownWithNoDescriptorLeft) {
  ASSERT_GT(resident_memory(), 0U);
  rlimit usual{};
  ASSERT_EQ(::getrlimit(RLIMIT_NOFILE, &usual), 0);
  const rlimit none{.rlim_cur = 0, .rlim_max = usual.rlim_max};
  ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &none), 0);
  const std::uint64_t resident = resident_memory();
  ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &usual), 0);
  EXPECT_GT(resident, 0U);
}

// One function that is inlined into a coroutine can add hundreds of bytes to its frame. Their sizes
// differ by compiler, so this holds only the build that the docs measure.
#if defined(__clang__) && defined(NDEBUG)
TEST(IdleSubscriber, TakesWellUnderAKilobyteOfThePool) {
  constexpr std::size_t subscribers = 1900;
  ASSERT_TRUE(raise_open_file_limit());
  const test::TestGateway gateway(test::test_settings(), 1);
  const std::size_t before = stats().object_pool_bytes;
  std::vector<cli::test::Socket> clients;
  while (clients.size() < subscribers) {
    const auto& client =
        clients.emplace_back(cli::test::Socket::connected_to(gateway.address().to_string()));
    client.write("GET /topics/news HTTP/1.1\r\nHost: localhost\r\n\r\n");
    ASSERT_EQ(client.read(12), "HTTP/1.1 200");
  }
  EXPECT_LT(stats().object_pool_bytes, before + subscribers * 850);
}
#endif

TEST(UsableMemory, HoldsThisProcess) { EXPECT_GT(usable_memory(), resident_memory()); }

// The kernel counts in batches, and counts other programs' sockets too, so this is only a floor.
TEST(KernelSocketMemory, CoversWhatStalledConnectionsHold) {
  constexpr std::uint64_t floor = 4U << 20;
  const std::string flood = netpark::test::noise(netpark::test::flood_size);
  netpark::test::IoRuntime runtime({.workers = 1});
  SocketMemory figures;
  for (int count = 0; count < 300 && figures.used < floor; ++count) {
    runtime.park([&flood, pair = runtime.await(netpark::test::tcp_pair())]() -> Task<> {
      (void)co_await pair.near.write(flood);
      pair.near.abort();
    });
    figures = socket_memory().value_or(SocketMemory());
  }
  EXPECT_GE(figures.used, floor);
  EXPECT_GT(figures.pressure, floor);
}

}  // namespace
}  // namespace netpark::gateway
