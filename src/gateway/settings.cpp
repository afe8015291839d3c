#include "gateway/settings.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <string_view>

#include <netpark/runtime/process.hpp>

#include "gateway/access.hpp"
#include "gateway/jwt.hpp"
#include "gateway/nats_urls.hpp"
#include "gateway/origins.hpp"
#include "gateway/proxies.hpp"

namespace netpark::gateway {
namespace {

void require_setting(bool holds, const char* what) {
  if (!holds) throw std::invalid_argument(what);
}

bool is_stream_name(std::string_view name) noexcept {
  constexpr std::string_view allowed =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  return !name.empty() && name.size() <= 64 &&
         name.find_first_not_of(allowed) == std::string_view::npos;
}

void check_all_but_access(const Settings& settings) {
  const Limits& limits = settings.limits;
  require_setting(limits.topics_per_connection != 0, "the limit on topics must be at least 1");
  require_setting(limits.client_rate != 0 && limits.client_rate <= 1'000'000'000,
                  "the limit on a client's rate must be from 1 to a billion");
  require_setting(limits.message_size <= std::size_t{128} << 20,
                  "the limit on a message's size must be at most 128 MiB");
  require_setting(settings.heartbeat >= std::chrono::milliseconds(1),
                  "the heartbeat must be at least a millisecond");
  require_setting(is_stream_name(settings.nats.stream),
                  "a stream's name is 1 to 64 letters, digits, '-' and '_'");
  if (!settings.nats.url.empty()) (void)nats::split_urls(settings.nats.url);
}

}  // namespace

void validate(const AccessSettings& access) {
  (void)TokenVerifier(access.keys, access.algorithm);
  (void)Origins(access.allowed_origins);
  (void)TrustedProxies(access.trusted_proxies);
}

void validate(const Settings& settings) {
  check_all_but_access(settings);
  (void)Access(settings);
}

Settings worked_out(Settings settings) {
  check_all_but_access(settings);
  Limits& limits = settings.limits;
  if (limits.connections == 0) {
    const std::size_t files = open_file_limit();
    limits.connections = files - std::min(files / 8, spare_files);
  }
  if (limits.memory == 0) limits.memory = usable_memory() / 4 * 3;
  settings.history.size = std::min(settings.history.size, limits.memory / 4);
  return settings;
}

}  // namespace netpark::gateway
