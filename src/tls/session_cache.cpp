#include "tls/session_cache.hpp"

namespace netpark::tls::detail {

void SessionCache::store(const std::string& server, const SSL_SESSION& session) {
  std::list<Entry> added;
  added.push_back({server, own(SSL_SESSION_dup(&session)), WallClock::now() + longest_life});
  const std::scoped_lock lock(mutex_);
  forget_locked(server);
  by_server_.emplace(added.front().server, added.begin());
  entries_.splice(entries_.end(), added);
  if (entries_.size() > capacity_) forget_locked(entries_.front().server);
}

Owned<SSL_SESSION> SessionCache::find(const std::string& server, WallClock::time_point now) {
  const std::scoped_lock lock(mutex_);
  while (!entries_.empty() && entries_.front().expiry < now) forget_locked(entries_.front().server);
  const auto found = by_server_.find(server);
  return found != by_server_.end() ? own(SSL_SESSION_dup(found->second->session.get())) : nullptr;
}

void SessionCache::forget(const std::string& server) noexcept {
  const std::scoped_lock lock(mutex_);
  forget_locked(server);
}

void SessionCache::forget_locked(std::string_view server) noexcept {
  if (const auto found = by_server_.extract(server)) entries_.erase(found.mapped());
}

}  // namespace netpark::tls::detail
