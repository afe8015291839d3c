#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <netpark/base/address.hpp>
#include <netpark/base/error.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark {

using Addresses = std::vector<Address>;

struct NameQuery {
  /// A well-formed name in lower case; never an IP address or `localhost`.
  std::string host;
  std::uint16_t port = 0;
  /// `ipv4`, `ipv6`, or `none` for both.
  Address::Family family = Address::Family::none;
};

/// A stand-in for the system's resolver. It gives the addresses to try, best first and with their
/// ports; none is `host_not_found`. Its tasks may run in parallel, and must end when cancelled.
using Resolver = std::function<Task<Result<Addresses>>(NameQuery)>;

struct ResolveOptions {
  /// `ipv4`, `ipv6`, or `none` for both.
  Address::Family family = Address::Family::none;
  /// If it is empty, the system's.
  Resolver resolver;
};

/// The addresses of `host`, at least one, best first. An IP address and `localhost` need no lookup.
/// Fails with `invalid_name`, `host_not_found`, `lookup_unanswered`, `too_many_lookups`,
/// `lookup_failed` or the system's error; and with `cancelled` or `timeout` at once, even if the
/// system's resolver is stuck.
Task<Result<Addresses>> resolve(std::string_view host, std::uint16_t port,
                                ResolveOptions options = {});

}  // namespace netpark
