#include <netpark/tls/session.hpp>

#include "tls/tls_stream.hpp"

namespace netpark::tls {
namespace {

detail::TlsStream* tls_stream_of(const Conn& conn) noexcept {
  return dynamic_cast<detail::TlsStream*>(netpark::detail::stream_of(conn));
}

}  // namespace

std::optional<Info> info(const Conn& conn) {
  detail::TlsStream* stream = tls_stream_of(conn);
  return stream != nullptr ? std::optional(stream->info()) : std::nullopt;
}

Result<void> update_keys(const Conn& conn) {
  detail::TlsStream* stream = tls_stream_of(conn);
  const std::error_code cause = stream != nullptr
                                    ? stream->update_keys()
                                    : std::make_error_code(std::errc::operation_not_supported);
  if (!cause) return {};
  return std::unexpected(Error(cause, "update_keys", conn.remote_address()));
}

}  // namespace netpark::tls
