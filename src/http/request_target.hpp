#pragma once

#include <expected>
#include <string_view>

namespace netpark::http {

/// Its views are of the text that was split.
struct RequestTarget {
  std::string_view path;  ///< As it was sent. It starts with a slash, or is `*`.
  std::string_view host;  ///< Empty unless the target is a whole URL.
};

/// Takes the forms of RFC 9112, section 3.2. The error is the status that refuses it.
std::expected<RequestTarget, int> split_target(std::string_view method, std::string_view target,
                                               bool is_over_tls) noexcept;

}  // namespace netpark::http
