#include "project/layering.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <iterator>
#include <optional>
#include <sstream>
#include <string_view>

namespace netpark::layering {
namespace {

namespace fs = std::filesystem;

struct Layer {
  std::string_view name;
  int height = 0;        // Layers of equal height may not include each other.
  bool is_user = false;  // It stands where a user of the library does.
};

constexpr auto layers = std::to_array<Layer>({
    {.name = "base", .height = 0},
    {.name = "sys", .height = 1},
    {.name = "poll", .height = 2},
    {.name = "runtime", .height = 3},
    {.name = "sync", .height = 4},
    {.name = "io", .height = 5},
    {.name = "net", .height = 6},
    {.name = "fiber", .height = 7},
    {.name = "tls", .height = 7},
    {.name = "http", .height = 8},
    {.name = "websocket", .height = 9},
    {.name = "gateway", .height = 10, .is_user = true},
    {.name = "cli", .height = 11, .is_user = true},
    {.name = "examples", .height = 11, .is_user = true},
    {.name = "bench", .height = 11, .is_user = true},
});

struct Include {
  std::string name;
  bool is_quoted = false;
};

bool is_public(const fs::path& file) { return *file.begin() == "include"; }

std::optional<Layer> layer_of(const fs::path& file) {
  auto folder = file.begin();
  if (is_public(file)) std::advance(folder, 2);
  if (*file.begin() == "src") std::advance(folder, 1);

  std::string name = folder->stem().string();  // <netpark/fiber.hpp> belongs to `fiber`.
  if (name == "version") name = "base";
  if (name == "netpark") name = "net";  // It gathers the core, of which `net` is the top.

  const auto* layer = std::ranges::find(layers, name, &Layer::name);
  if (layer == layers.end()) return std::nullopt;
  return *layer;
}

std::optional<Include> parse_include(const std::string& line) {
  std::istringstream words(line);
  char hash = 0;
  std::string directive;
  if (!(words >> hash >> directive) || hash != '#' || !directive.starts_with("include")) {
    return std::nullopt;
  }
  const auto open = line.find_first_of("<\"");
  if (open == std::string::npos) return std::nullopt;
  const auto close = line.find_first_of(">\"", open + 1);
  return Include{.name = line.substr(open + 1, close - open - 1), .is_quoted = line[open] == '"'};
}

/// Finds the project's file that the compiler would, or nothing for a header from outside.
std::optional<fs::path> resolve(const SourceTree& tree, const fs::path& from,
                                const Include& include) {
  auto beside = (from.parent_path() / include.name).lexically_normal();
  if (include.is_quoted && tree.contains(beside)) return beside;
  // No look-up here, because some public headers are generated.
  if (include.name.starts_with("netpark/")) return fs::path("include") / include.name;
  auto in_src = (fs::path("src") / include.name).lexically_normal();
  if (tree.contains(in_src)) return in_src;
  return std::nullopt;
}

bool is_standard(const Include& include) {
  return !include.is_quoted && include.name.find_first_of("./") == std::string::npos;
}

/// Says why `file`, of `layer`, may not have this include, or nothing if it may.
std::optional<std::string> objection(const SourceTree& tree, const fs::path& file,
                                     const Layer& layer, const Include& include) {
  const auto header = resolve(tree, file, include);
  if (!header) {
    if (is_public(file) && !is_standard(include)) return "is an OS or third-party header";
    return std::nullopt;
  }
  if (is_public(file) && !is_public(*header)) return "is private";

  const auto other = layer_of(*header);
  if (!other) return "is in no layer";
  if (other->name == layer.name) return std::nullopt;
  if (layer.is_user && !is_public(*header)) return "is private";
  if (other->height >= layer.height) return "is not below " + std::string(layer.name);
  return std::nullopt;
}

}  // namespace

SourceTree read_source_tree(const fs::path& root) {
  SourceTree tree;
  for (const auto* folder : {"include", "src", "examples", "bench"}) {
    for (const auto& entry : fs::recursive_directory_iterator(root / folder)) {
      const auto extension = entry.path().extension();
      if (extension != ".hpp" && extension != ".cpp" && extension != ".h") continue;
      std::ostringstream text;
      text << std::ifstream(entry.path()).rdbuf();
      tree[entry.path().lexically_relative(root)] = text.str();
    }
  }
  return tree;
}

std::vector<std::string> find_violations(const SourceTree& tree) {
  std::vector<std::string> violations;
  for (const auto& [file, text] : tree) {
    const auto layer = layer_of(file);
    if (!layer) {
      violations.push_back(file.generic_string() + ":1: this file is in no layer");
      continue;
    }
    std::istringstream lines(text);
    std::string line;
    for (int number = 1; std::getline(lines, line); ++number) {
      const auto include = parse_include(line);
      if (!include) continue;
      if (const auto why = objection(tree, file, *layer, *include)) {
        violations.push_back(file.generic_string() + ':' + std::to_string(number) + ": " +
                             include->name + ' ' + *why);
      }
    }
  }
  return violations;
}

}  // namespace netpark::layering
