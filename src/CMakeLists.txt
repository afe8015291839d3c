add_library(netpark
  base/address.cpp
  base/arena.cpp
  base/buffer.cpp
  base/error.cpp
  base/log.cpp
  base/os_posix.cpp
  base/pool.cpp
  base/spin_lock.cpp
  base/text.cpp
  sys/cgroup.cpp
  sys/process_linux.cpp
  sys/signals_posix.cpp
  sys/socket_posix.cpp
  poll/attempt.cpp
  poll/driver.cpp
  poll/epoll.cpp
  poll/operation.cpp
  poll/poller.cpp
  poll/posix_poll.cpp
  poll/ring_linux.cpp
  runtime/biased_lock.cpp
  runtime/blocking.cpp
  runtime/cancellation.cpp
  runtime/describe.cpp
  runtime/diagnostics.cpp
  runtime/home.cpp
  runtime/io_wait.cpp
  runtime/job.cpp
  runtime/monitor.cpp
  runtime/runtime.cpp
  runtime/scheduler.cpp
  runtime/thread_pool.cpp
  runtime/timer.cpp
  runtime/timer_wheel.cpp
  runtime/wait.cpp
  runtime/wait_protocol.cpp
  runtime/worker.cpp
  sync/channel.cpp
  sync/event.cpp
  sync/group.cpp
  sync/race.cpp
  sync/semaphore.cpp
  sync/signals.cpp
  io/conn.cpp
  io/endpoint.cpp
  io/endpoint_operation.cpp
  io/operations.cpp
  io/pipe.cpp
  io/socket_options.cpp
  io/stream.cpp
  net/dial.cpp
  net/linger.cpp
  net/listener.cpp
  net/socket_stream.cpp
)

netpark_public_library(netpark)
target_include_directories(netpark PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(netpark PUBLIC Threads::Threads PRIVATE Liburing::Liburing)

# This file sees every type that tools/gdb/netpark.py reads, so it describes them in every build.
set_property(SOURCE runtime/scheduler.cpp PROPERTY COMPILE_OPTIONS
  -g2 $<IF:$<CXX_COMPILER_ID:GNU>,-femit-class-debug-always,-fstandalone-debug>)
