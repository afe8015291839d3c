// `files`: from a request's path to a file beneath the root.

#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include <netpark/http/files.hpp>
#include <netpark/http/url.hpp>

#include "base/text.hpp"
#include "http/file_names.hpp"
#include "http/file_response.hpp"

namespace netpark::http {
namespace {

namespace fs = std::filesystem;

/// To the router it is part of a segment. Decoded, it would be a second spelling of a path.
bool has_encoded_slash(const Request& request) noexcept { return request.path().contains("%2F"); }

/// The location is relative, so it cannot name another host, and is right behind a proxy that
/// changes the path's start.
Response add_slash(const Request& request, std::string_view folder) {
  std::string location = "./" + percent_encode(folder.substr(folder.rfind('/') + 1)) + '/';
  if (!request.query_string().empty()) location.append("?").append(request.query_string());
  return Response::redirect(location, 301);
}

class Folder {
 public:
  Folder(fs::path root, FolderOptions options)
      : root_(std::move(root)), options_(std::move(options)) {}

  Response operator()(Request& request) const {
    if (!is_get_or_head(request)) return Response::plain(405).with_header("Allow", "GET, HEAD");
    std::string name = request.param("path");
    if (!is_public_name(name) || has_encoded_slash(request)) return Response::plain(404);
    const bool names_folder = name.empty() || name.ends_with('/');
    if (names_folder) name += options_.index;

    Result<File> opened = open(name);
    if (opened) return file(request, std::move(*opened), type_of(name), options_.headers);
    if (names_folder || opened.error() != std::errc::is_a_directory) {
      return answer_failure_to_open(opened.error());
    }
    // A folder with nothing to show does not give itself away.
    const Result<File> index = open(name + '/' + options_.index);
    return index ? add_slash(request, name) : answer_failure_to_open(index.error());
  }

 private:
  [[nodiscard]] Result<File> open(std::string_view name) const {
    fs::path relative;
    try {
      relative = std::u8string(name.begin(), name.end());
    } catch (const std::system_error&) {  // Where paths are UTF-16, and it is not UTF-8.
      return std::unexpected(Error(std::errc::illegal_byte_sequence, "open"));
    }
    return File::open_beneath(root_, relative);
  }

  [[nodiscard]] std::string_view type_of(std::string_view name) const {
    const auto given = options_.content_types.find(extension_of(name));
    return given != options_.content_types.end() ? given->second : content_type_for(name);
  }

  fs::path root_;
  FolderOptions options_;
};

}  // namespace

Handler files(const fs::path& root, FolderOptions options) {
  if (std::error_code unreadable; !fs::is_directory(root, unreadable)) {
    throw std::invalid_argument("cannot serve '" +
                                netpark::detail::escape_controls(Bytes(root.u8string()).view()) +
                                "', which is not a folder");
  }
  // Not its canonical path: a root that is a link may be turned to a new release at any time.
  return Folder(fs::absolute(root), std::move(options));
}

}  // namespace netpark::http
