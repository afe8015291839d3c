#pragma once

// Parsing the system's roots takes as long as thirty handshakes, so all contexts share them.

#include "tls/openssl.hpp"

namespace netpark::tls::detail {

/// It reads them again if their file or folder is another, or has been modified.
Owned<X509_STORE> system_roots();
/// Makes the next call read them in any case.
void forget_system_roots();

}  // namespace netpark::tls::detail
