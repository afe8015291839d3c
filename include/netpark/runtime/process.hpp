#pragma once

#include <cstdint>

#include <netpark/base/error.hpp>

namespace netpark {

/// The process's soft limit on open files. It is huge where there is none.
[[nodiscard]] std::uint64_t open_file_limit() noexcept;

/// Raises the process's soft limit on open files to its hard limit, and returns it. A server
/// should: the soft limit is often 1,024. The library never does so by itself.
Result<std::uint64_t> raise_open_file_limit();

/// The process's resident bytes, or 0 if the system does not say. It is cheap enough to poll. On
/// Linux the first call opens a descriptor for good, so that it still answers when none is left.
[[nodiscard]] std::uint64_t resident_memory() noexcept;

/// The bytes of the machine's memory, or the limit of the process's control group or Windows job if
/// that is less.
[[nodiscard]] std::uint64_t usable_memory();

}  // namespace netpark
