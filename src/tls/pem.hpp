#pragma once

#include <string>
#include <system_error>
#include <vector>

#include <netpark/base/error.hpp>
#include <netpark/tls/options.hpp>

#include "tls/openssl.hpp"

namespace netpark::tls::detail {

/// An error that names the file: `load key server.key: no such file or directory`.
std::unexpected<Error> load_failure(std::error_code cause, const char* operation, const Pem& pem);

/// Every certificate in `pem`, which has at least one.
Result<std::vector<Owned<X509>>> load_certificates(const Pem& pem, const char* operation);
/// The first private key in `pem`.
Result<Owned<EVP_PKEY>> load_key(const Pem& pem, const std::string& password);

}  // namespace netpark::tls::detail
