#include "net/lookup_pool.hpp"

#include <chrono>
#include <exception>
#include <fstream>
#include <new>
#include <thread>

#include <netpark/runtime/cancellation.hpp>

#include "base/immortal.hpp"
#include "sys/process.hpp"

namespace netpark::detail {
namespace {

constexpr std::chrono::seconds idle_thread_lifetime{10};

sys::HostAddresses ask_the_system(const std::string& host, Address::Family family) {
  std::ifstream hosts_file("/etc/hosts");
  return look_up_honouring(hosts_file, sys::look_up, host, family);
}

}  // namespace

LookupPool& LookupPool::system() {
  struct Owner {
    std::shared_ptr<LookupPool> pool = std::make_shared<LookupPool>(ask_the_system, Limits());
  };
  return *immortal<Owner>().pool;
}

Task<Result<Addresses>> LookupPool::ask(NameQuery query) {
  Result<void> wanted = check_cancellation();
  if (!wanted) co_return std::unexpected(std::move(wanted.error()));
  Result<std::shared_ptr<Lookup>> joined = join({query.host, query.family});
  if (!joined) co_return std::unexpected(std::move(joined.error()));

  Lookup& lookup = **joined;
  wanted = co_await lookup.answered.wait();
  leave(lookup);
  if (!wanted) co_return std::unexpected(std::move(wanted.error()));
  if (!lookup.answer) co_return std::unexpected(Error(lookup.answer.error()));

  Addresses addresses = *lookup.answer;
  for (Address& address : addresses) address = address.with_port(query.port);
  co_return addresses;
}

Result<std::shared_ptr<LookupPool::Lookup>> LookupPool::join(const Question& question) {
  const std::scoped_lock lock(mutex_);
  auto found = unanswered_.find(question);
  if (found == unanswered_.end()) {
    if (unanswered_.size() >= limits_.threads + limits_.waiting) {
      return std::unexpected(Error(Errc::too_many_lookups));
    }
    if (!staff_locked()) return std::unexpected(Error(std::errc::resource_unavailable_try_again));
    auto lookup = std::make_shared<Lookup>();
    lookup->question = question;
    found = unanswered_.emplace(question, std::move(lookup)).first;
    queue_.push_back(*found->second);
    has_work_.notify_one();
  }
  ++found->second->askers;
  return found->second;
}

void LookupPool::leave(Lookup& lookup) noexcept {
  const std::scoped_lock lock(mutex_);
  if (--lookup.askers != 0 || !lookup.is_linked()) return;
  queue_.remove(lookup);
  unanswered_.erase(lookup.question);
}

bool LookupPool::staff_locked() noexcept {
  if (threads_ > unanswered_.size() || threads_ == limits_.threads) return true;
  try {
    std::thread([pool = shared_from_this()] { pool->run(); }).detach();
    ++threads_;
  } catch (const std::exception&) {
    return threads_ != 0;
  }
  return true;
}

void LookupPool::run() noexcept {
  sys::name_this_thread("netpark-lookup");
  std::unique_lock lock(mutex_);
  while (has_work_.wait_for(lock, idle_thread_lifetime, [this] { return !queue_.empty(); })) {
    const auto entry = unanswered_.find(queue_.pop_front()->question);
    const std::shared_ptr<Lookup> lookup = entry->second;
    lock.unlock();
    lookup->answer = answer(lookup->question);
    // Forgotten before its askers resume, so that their next question finds this thread free.
    lock.lock();
    unanswered_.erase(entry);
    lock.unlock();
    lookup->answered.set();
    lock.lock();
  }
  --threads_;
}

sys::HostAddresses LookupPool::answer(const Question& question) const noexcept {
  try {
    return look_up_(question.first, question.second);
  } catch (const std::bad_alloc&) {
    return std::unexpected(std::make_error_code(std::errc::not_enough_memory));
  }
}

}  // namespace netpark::detail
