#pragma once

// Everything in the target `netpark::netpark`.

#include <netpark/base/address.hpp>
#include <netpark/base/buffer.hpp>
#include <netpark/base/buffer_pool.hpp>
#include <netpark/base/bytes.hpp>
#include <netpark/base/error.hpp>
#include <netpark/base/log.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/io/operations.hpp>
#include <netpark/io/pipe.hpp>
#include <netpark/io/socket_options.hpp>
#include <netpark/net/dial.hpp>
#include <netpark/net/listener.hpp>
#include <netpark/poll/poller.hpp>
#include <netpark/runtime/blocking.hpp>
#include <netpark/runtime/cancellation.hpp>
#include <netpark/runtime/clock.hpp>
#include <netpark/runtime/diagnostics.hpp>
#include <netpark/runtime/job.hpp>
#include <netpark/runtime/options.hpp>
#include <netpark/runtime/process.hpp>
#include <netpark/runtime/runtime.hpp>
#include <netpark/runtime/sleep.hpp>
#include <netpark/runtime/task.hpp>
#include <netpark/runtime/wait.hpp>
#include <netpark/sync/channel.hpp>
#include <netpark/sync/event.hpp>
#include <netpark/sync/group.hpp>
#include <netpark/sync/mutex.hpp>
#include <netpark/sync/oneshot.hpp>
#include <netpark/sync/select.hpp>
#include <netpark/sync/semaphore.hpp>
#include <netpark/sync/signals.hpp>
#include <netpark/sync/ticker.hpp>
#include <netpark/version.hpp>
