#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace netpark::tls::detail {

/// A host, spelt as certificates spell it: in lower case, with no final dot, brackets or zone.
struct ServerName {
  static std::optional<ServerName> parse(std::string_view host);

  std::string text;
  bool is_ip_address = false;
};

}  // namespace netpark::tls::detail
