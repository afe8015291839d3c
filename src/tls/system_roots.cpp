#include "tls/system_roots.hpp"

#include <array>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <system_error>
#include <utility>

#include "base/immortal.hpp"

namespace netpark::tls::detail {
namespace {

/// The file, or the folder, that OpenSSL reads.
struct RootSource {
  static RootSource find(const char* variable, const char* otherwise) {
    const char* named = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): as OpenSSL does.
    const std::filesystem::path place = named != nullptr ? named : otherwise;
    std::error_code is_missing;
    return {place, std::filesystem::last_write_time(place, is_missing)};
  }

  bool operator==(const RootSource&) const = default;

  std::filesystem::path path;
  std::filesystem::file_time_type modified;
};

struct SharedRoots {
  std::mutex mutex;
  std::array<RootSource, 2> sources;
  Owned<X509_STORE> store;
};

}  // namespace

Owned<X509_STORE> system_roots() {
  std::array sources = {
      RootSource::find(X509_get_default_cert_file_env(), X509_get_default_cert_file()),
      RootSource::find(X509_get_default_cert_dir_env(), X509_get_default_cert_dir())};
  auto& shared = netpark::detail::immortal<SharedRoots>();
  const std::scoped_lock lock(shared.mutex);
  if (!shared.store || shared.sources != sources) {
    Owned<X509_STORE> fresh = own(X509_STORE_new());
    require(X509_STORE_set_default_paths(fresh.get()) == 1);
    shared.store = std::move(fresh);
    shared.sources = std::move(sources);
  }
  require(X509_STORE_up_ref(shared.store.get()) == 1);
  return Owned<X509_STORE>(shared.store.get());
}

void forget_system_roots() {
  auto& shared = netpark::detail::immortal<SharedRoots>();
  const std::scoped_lock lock(shared.mutex);
  shared.store.reset();
}

}  // namespace netpark::tls::detail
