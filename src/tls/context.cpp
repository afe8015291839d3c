#include "tls/context.hpp"

#include <mutex>
#include <optional>
#include <utility>

#include <netpark/runtime/blocking.hpp>
#include <netpark/tls/error.hpp>

#include "base/immortal.hpp"
#include "tls/client_settings.hpp"
#include "tls/server_settings.hpp"
#include "tls/system_roots.hpp"

namespace netpark::tls {
namespace detail {

/// A context's options, and the settings that they last gave.
template <class Loaded>
class Reloadable {
 public:
  using Options = Loaded::Options;

  /// Null until a load has succeeded.
  std::shared_ptr<const Loaded> current() {
    const std::scoped_lock lock(current_mutex_);
    return current_;
  }

  Result<void> load(std::optional<Options> replacement = std::nullopt) {
    const std::scoped_lock lock(loading_mutex_);
    Result<void> loaded = load_locked(replacement ? *replacement : options_);
    if (loaded && replacement) options_ = std::move(*replacement);
    return loaded;
  }

  Result<void> load_once() {
    const std::scoped_lock lock(loading_mutex_);
    return current() ? Result<void>() : load_locked(options_);
  }

 private:
  Result<void> load_locked(const Options& options) {
    const auto fresh = std::make_shared<Loaded>(options);
    if (Result<void> loaded = fresh->load(options); !loaded) return loaded;
    std::shared_ptr<const Loaded> old;  // It is freed after the lock.
    const std::scoped_lock lock(current_mutex_);
    old = std::exchange(current_, fresh);
    return {};
  }

  std::mutex loading_mutex_;  // Guards `options_`. A handshake never waits for it.
  Options options_;
  std::mutex current_mutex_;
  std::shared_ptr<const Loaded> current_;
};

}  // namespace detail

namespace {

using detail::ClientSettings;
using detail::Reloadable;
using detail::ServerSettings;

Reloadable<ClientSettings>& or_default(const std::shared_ptr<Reloadable<ClientSettings>>& own) {
  return own ? *own : netpark::detail::immortal<Reloadable<ClientSettings>>();
}

std::unexpected<Error> no_server_settings() {
  return std::unexpected(
      Error(make_error_code(Errc::no_certificate), "use an empty ServerContext"));
}

}  // namespace

Result<ServerContext> ServerContext::create(Options options) {
  ServerContext context;
  context.settings_ = std::make_shared<Reloadable<ServerSettings>>();
  if (auto loaded = context.reload(std::move(options)); !loaded) {
    return std::unexpected(loaded.error());
  }
  return context;
}

Result<void> ServerContext::reload() const {
  return settings_ ? settings_->load() : no_server_settings();
}

Result<void> ServerContext::reload(Options options) const {
  return settings_ ? settings_->load(std::move(options)) : no_server_settings();
}

Result<ClientContext> ClientContext::create(Options options) {
  ClientContext context;
  context.settings_ = std::make_shared<Reloadable<ClientSettings>>();
  if (auto loaded = context.settings_->load(std::move(options)); !loaded) {
    return std::unexpected(loaded.error());
  }
  return context;
}

Result<void> ClientContext::reload() const {
  detail::forget_system_roots();
  return or_default(settings_).load();
}

Result<std::shared_ptr<const ServerSettings>> detail::ContextAccess::settings_of(
    const ServerContext& context) {
  if (!context.settings_) return no_server_settings();
  return context.settings_->current();
}

Task<Result<std::shared_ptr<const ClientSettings>>> detail::ContextAccess::settings_of(
    ClientContext context) {
  Reloadable<ClientSettings>& settings = or_default(context.settings_);
  if (auto current = settings.current()) co_return current;
  const Result<void> loaded = co_await blocking([&settings] { return settings.load_once(); });
  if (!loaded) co_return std::unexpected(loaded.error());
  co_return settings.current();
}

}  // namespace netpark::tls
