#pragma once

#include <string>
#include <vector>

// The files that options name. These throw `std::invalid_argument` for one that will not do.

namespace netpark::cli {

/// For `--fetch`.
[[nodiscard]] std::string read_reply(const std::string& path);

/// For `--tokens`. It may be a pipe.
[[nodiscard]] std::vector<std::string> read_tokens(const std::string& path);

}  // namespace netpark::cli
