#pragma once

#include <cstdint>

#include <netpark/base/error.hpp>

namespace netpark {

/// Raises the process's soft limit on open files to its hard limit, and returns it. A server
/// should: the soft limit is often 1,024. The library never does so by itself.
Result<std::uint64_t> raise_open_file_limit();

}  // namespace netpark
