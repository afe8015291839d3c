// Parks some tasks, writes their dump to the file that its argument names, and stops itself.

#include <chrono>
#include <csignal>
#include <fstream>

#include <netpark/netpark.hpp>

namespace {

namespace np = netpark;
using namespace std::chrono_literals;

np::Task<> sleeper() { (void)co_await np::sleep({}); }
np::Task<> reader(np::Conn conn) { (void)co_await conn.read(); }
np::Task<> receiver(np::Channel<int> channel) { (void)co_await channel.receive(); }

/// Each group has another size, so that their order is fixed.
np::Task<> park_tasks_and_stop(const char* dump_path) {
  const auto [near, far] = np::pipe();
  const np::Channel<int> channel;
  for (int index = 0; index < 4; ++index) {
    np::go(sleeper());
    (void)co_await np::sleep(5min);
  }
  for (int index = 0; index < 3; ++index) np::go(reader, near);
  (void)co_await np::sleep(20s);
  for (int index = 0; index < 2; ++index) np::go(receiver(channel));
  (void)co_await np::sleep(250ms);

  std::ofstream(dump_path) << np::dump_tasks();
  (void)std::raise(SIGTRAP);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  np::run(park_tasks_and_stop(argv[1]), {.virtual_clock = true});
}
