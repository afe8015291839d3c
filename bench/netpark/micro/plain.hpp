#pragma once

#include <thread>
#include <utility>

#include <netpark/fiber.hpp>

#include "micro.hpp"

namespace micro {

/// Whether the argument `via` asks for coroutines, rather than for `fiber` or `thread`.
inline bool in_tasks(const Run& run) { return run.text("via") == "task"; }

/// Runs a plain function, which may call `np::wait`, as `via` asks.
template <class Function>
np::Task<> plain(const Run& run, Function function) {
  if (run.text("via") == "fiber") co_return co_await np::fiber(std::move(function));
  np::Event ended;
  const std::jthread thread([&] {
    function();
    ended.set();
  });
  must(co_await ended.wait());
}

}  // namespace micro
