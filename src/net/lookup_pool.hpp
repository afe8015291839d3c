#pragma once

// The system's resolver blocks, and cannot be interrupted. So its calls run on threads that belong
// to no runtime and that nobody joins, and a task that is cancelled just walks away. Such a thread
// shares the ownership of all that it touches: the pool, and the record of its lookup.
//
// Those who ask the same question at once wait for one lookup. One that has lost all its askers
// leaves the queue; if it has begun, it stays open to new ones, so a stuck name takes one thread.

#include <condition_variable>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include <netpark/base/detail/intrusive_list.hpp>
#include <netpark/net/resolve.hpp>
#include <netpark/sync/event.hpp>

#include "net/hosts_file.hpp"
#include "sys/names.hpp"

namespace netpark::detail {

/// A `std::shared_ptr` must own it.
class LookupPool : public std::enable_shared_from_this<LookupPool> {
 public:
  struct Limits {
    std::size_t threads = 128;
    std::size_t waiting = 4096;  ///< Different lookups, beyond those that have a thread.
  };

  LookupPool(LookUp look_up, Limits limits) : look_up_(std::move(look_up)), limits_(limits) {}

  /// The process's own, on the system's resolver.
  static LookupPool& system();

  /// As a `Resolver`. The pool must outlive the task.
  Task<Result<Addresses>> ask(NameQuery query);

 private:
  using Question = std::pair<std::string, Address::Family>;

  struct Lookup : ListNode<Lookup> {
    Question question;
    std::size_t askers = 0;     // Guarded by the pool's mutex.
    sys::HostAddresses answer;  // For its thread until `answered`, and constant from then on.
    Event answered;
  };

  Result<std::shared_ptr<Lookup>> join(const Question& question);
  void leave(Lookup& lookup) noexcept;
  /// False if there is no thread, and none can start.
  bool staff_locked() noexcept;
  void run() noexcept;
  [[nodiscard]] sys::HostAddresses answer(const Question& question) const noexcept;

  const LookUp look_up_;
  const Limits limits_;

  std::mutex mutex_;  // Guards all that follows.
  std::condition_variable has_work_;
  std::map<Question, std::shared_ptr<Lookup>> unanswered_;
  List<Lookup> queue_;  // Those of them that have yet to begin.
  std::size_t threads_ = 0;
};

}  // namespace netpark::detail
