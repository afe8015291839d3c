#include "http/file_names.hpp"

#include <algorithm>
#include <array>

#include <netpark/http/files.hpp>

#include "base/text.hpp"
#include "http/syntax.hpp"

namespace netpark::http {
namespace {

struct KnownType {
  std::string_view extension;
  std::string_view type;
};

// The system's own table would make a site depend on its host. Text that can name its own encoding,
// as XML can, has no charset.
constexpr auto known_types = std::to_array<KnownType>({
    {".apng", "image/apng"},
    {".atom", "application/atom+xml"},
    {".avif", "image/avif"},
    {".bmp", "image/bmp"},
    {".css", "text/css; charset=utf-8"},
    {".csv", "text/csv; charset=utf-8"},
    {".flac", "audio/flac"},
    {".gif", "image/gif"},
    {".gz", "application/gzip"},
    {".htm", "text/html; charset=utf-8"},
    {".html", "text/html; charset=utf-8"},
    {".ico", "image/vnd.microsoft.icon"},
    {".ics", "text/calendar; charset=utf-8"},
    {".jpeg", "image/jpeg"},
    {".jpg", "image/jpeg"},
    {".js", "text/javascript; charset=utf-8"},
    {".json", "application/json"},
    {".m3u8", "application/vnd.apple.mpegurl"},
    {".m4a", "audio/mp4"},
    {".map", "application/json"},
    {".md", "text/markdown; charset=utf-8"},
    {".mjs", "text/javascript; charset=utf-8"},
    {".mov", "video/quicktime"},
    {".mp3", "audio/mpeg"},
    {".mp4", "video/mp4"},
    {".ogg", "audio/ogg"},
    {".opus", "audio/ogg"},
    {".otf", "font/otf"},
    {".pdf", "application/pdf"},
    {".png", "image/png"},
    {".rss", "application/rss+xml"},
    {".svg", "image/svg+xml"},
    {".tar", "application/x-tar"},
    {".ttf", "font/ttf"},
    {".txt", "text/plain; charset=utf-8"},
    {".vtt", "text/vtt; charset=utf-8"},
    {".wasm", "application/wasm"},
    {".wav", "audio/wav"},
    {".webm", "video/webm"},
    {".webmanifest", "application/manifest+json"},
    {".webp", "image/webp"},
    {".woff", "font/woff"},
    {".woff2", "font/woff2"},
    {".xhtml", "application/xhtml+xml"},
    {".xml", "application/xml"},
    {".zip", "application/zip"},
    {".zst", "application/zstd"},
});
static_assert(std::ranges::is_sorted(known_types, {}, &KnownType::extension));

/// On Windows' file systems, wherever they are mounted, `.env` also goes by `ENV~1`.
bool is_short_alias(std::string_view segment) noexcept {
  const std::string_view stem = take_item(segment, '.');
  const std::size_t tilde = stem.rfind('~');
  return stem.size() <= 8 && segment.size() <= 3 && tilde != std::string_view::npos &&
         netpark::detail::parse_integer<unsigned>(stem.substr(tilde + 1));
}

bool is_public_segment(std::string_view segment) noexcept {
  const bool is_hidden = segment.starts_with('.') && segment != ".well-known";
  return !segment.empty() && !is_hidden && !is_short_alias(segment);
}

}  // namespace

std::string extension_of(std::string_view name) {
  const std::size_t dot = name.find_last_of("./");
  if (dot == std::string_view::npos || name[dot] != '.') return {};
  std::string extension(name.substr(dot));
  std::ranges::transform(extension, extension.begin(), to_lower);
  return extension;
}

std::string_view content_type_for(std::string_view name) {
  const std::string extension = extension_of(name);
  const auto found = std::ranges::equal_range(known_types, extension, {}, &KnownType::extension);
  return found.empty() ? "application/octet-stream" : found.front().type;
}

bool is_public_name(std::string_view name) noexcept {
  if (has_control(name) || name.contains('\\')) return false;
  while (!name.empty()) {
    if (!is_public_segment(take_item(name, '/'))) return false;
  }
  return true;
}

}  // namespace netpark::http
