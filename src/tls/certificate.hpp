#pragma once

#include <string>
#include <vector>

#include <netpark/tls/session.hpp>

#include "tls/openssl.hpp"

namespace netpark::tls::detail {

Certificate describe(const X509& certificate);
/// Its alternative names of one type: `GEN_DNS`, `GEN_IPADD` or `GEN_URI`.
std::vector<std::string> alternative_names(const X509& certificate, int type);
bool has_expired(const X509& certificate) noexcept;

}  // namespace netpark::tls::detail
