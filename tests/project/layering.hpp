#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace netpark::layering {

/// The text of each source file, by its path from the top of the checkout.
using SourceTree = std::map<std::filesystem::path, std::string>;

/// Reads the C++ files of the library, the command, the examples and the benchmarks.
[[nodiscard]] SourceTree read_source_tree(const std::filesystem::path& root);

/// Returns a line, "path:line: why", for each include that breaks one of these rules:
///  - A layer includes only itself and the layers below it.
///  - A public header includes only public headers and the standard library.
///  - The gateway, the command, the examples and the benchmarks see only the public headers.
[[nodiscard]] std::vector<std::string> find_violations(const SourceTree& tree);

}  // namespace netpark::layering
