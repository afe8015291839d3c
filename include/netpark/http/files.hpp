#pragma once

// Answers from files, with ranges and conditional requests. Opening a file blocks for the disk, as
// `File::open` does.

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include <netpark/http/handler.hpp>
#include <netpark/http/headers.hpp>
#include <netpark/http/request.hpp>
#include <netpark/http/response.hpp>
#include <netpark/io/file.hpp>

namespace netpark::http {

struct FolderOptions {
  /// The file that stands for its folder. Empty is none.
  std::string index = "index.html";
  /// As for `file`.
  Headers headers;
  /// These come before `content_type_for`. A key is an extension in lower case, such as `.glb`.
  std::map<std::string, std::string, std::less<>> content_types;
};

/// A handler for a route that ends in `{path...}`, which serves the files beneath `root`. It lists
/// no folder, and gives 404 for whatever leads out of `root`, and for a name that starts with a
/// dot, other than `.well-known`. Throws `std::invalid_argument` if `root` is not a folder.
Handler files(const std::filesystem::path& root, FolderOptions options = {});

/// Answers with one file, or with 404. `path` is trusted: never build it from the request.
///
/// `headers` go with 200, 206 and 304. They may replace `Content-Type`, `ETag`, `Last-Modified`,
/// and `Cache-Control`, which is otherwise `no-cache`.
Response file(const Request& request, const std::filesystem::path& path,
              const Headers& headers = {});
/// The same, for one that is open.
Response file(const Request& request, File opened, std::string_view content_type,
              const Headers& headers = {});

/// By the extension of `name`, in any case. It is `application/octet-stream` for an unknown one.
[[nodiscard]] std::string_view content_type_for(std::string_view name);

}  // namespace netpark::http
