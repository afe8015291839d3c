#include "http/file_response.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>
#include <string>
#include <utility>

#include <netpark/base/log.hpp>
#include <netpark/http/files.hpp>

#include "http/byte_range.hpp"
#include "http/date.hpp"
#include "http/date_parser.hpp"
#include "http/preconditions.hpp"
#include "http/syntax.hpp"

namespace netpark::http {
namespace {

using std::chrono::seconds;
using std::chrono::sys_seconds;

/// A client can bring these about by its choice of name. One answer for all tells it nothing.
constexpr std::array causes_of_not_found = {
    std::errc::no_such_file_or_directory,
    std::errc::not_a_directory,
    std::errc::is_a_directory,
    std::errc::permission_denied,
    std::errc::operation_not_permitted,
    std::errc::operation_not_supported,
    std::errc::too_many_symbolic_link_levels,
    std::errc::filename_too_long,
    std::errc::illegal_byte_sequence,
    std::errc::invalid_argument,
};
constexpr std::array causes_of_overload = {std::errc::too_many_files_open,
                                           std::errc::too_many_files_open_in_system,
                                           std::errc::not_enough_memory};

Validators validators_of(const File& opened, sys_seconds now) {
  const auto modified = opened.modified();
  // Reproducible builds date every version of a file 0 or 1, so a cache would keep the first.
  if (modified <= sys_seconds(seconds(1))) return {};
  return {.entity_tag = '"' + std::to_string(modified.time_since_epoch().count()) + '-' +
                        std::to_string(opened.size()) + '"',
          .modified = std::min(std::chrono::floor<seconds>(modified), now)};
}

/// Those that the caller gives replace the file's own.
Validators overridden(Validators validators, const Headers& given, sys_seconds now) {
  if (const auto tag = given.get("ETag")) validators.entity_tag = *tag;
  if (const auto date = given.get("Last-Modified")) validators.modified = parse_date(*date, now);
  return validators;
}

Response with_bytes(File opened, const ByteRange& range, std::string_view content_type) {
  const std::string size = std::to_string(opened.size());
  auto write = [opened = std::move(opened), range](BodyWriter& body) {
    return body.write(opened, range.offset, range.count);
  };
  Response response = Response::stream(content_type, std::move(write), range.count)
                          .with_header("X-Content-Type-Options", "nosniff")
                          .with_header("Accept-Ranges", "bytes");
  if (range.kind == ByteRange::whole) return response;
  const std::string first = std::to_string(range.offset);
  const std::string last = std::to_string(range.offset + range.count - 1);
  return std::move(response).with_status(206).with_header(
      "Content-Range", "bytes " + first + '-' + last + '/' + size);
}

/// A 304 leaves out what only describes the content, which the client has (RFC 9110, 15.4.5).
Response described(Response response, const Validators& validators, const Headers& given) {
  Headers& headers = response.headers();
  if (!validators.entity_tag.empty()) headers.add("ETag", validators.entity_tag);
  const bool is_brief = response.status() == 304;
  if (validators.modified && (!is_brief || validators.entity_tag.empty())) {
    headers.add("Last-Modified", format_date(*validators.modified));
  }
  // With none, a browser guesses from a file's age how long to go without asking.
  if (!given.get("Cache-Control")) headers.add("Cache-Control", "no-cache");
  for (const Header& field : given) {
    if (has_token("Content-Type, ETag, Last-Modified", field.name)) continue;
    if (is_brief && has_token("Content-Encoding, Content-Language", field.name)) continue;
    headers.add(field.name, field.value);
  }
  return response;
}

}  // namespace

Response answer_failure_to_open(const Error& error) {
  const auto is_cause = [&error](std::errc cause) { return error == cause; };
  if (std::ranges::any_of(causes_of_not_found, is_cause)) return Response::plain(404);
  log(LogLevel::error, "cannot serve a file: " + error.message());
  return Response::plain(std::ranges::any_of(causes_of_overload, is_cause) ? 503 : 500);
}

Response file(const Request& request, const std::filesystem::path& path, const Headers& headers) {
  Result<File> opened = File::open(path);
  if (!opened) return answer_failure_to_open(opened.error());
  return file(request, std::move(*opened), content_type_for(Bytes(path.u8string()).view()),
              headers);
}

Response file(const Request& request, File opened, std::string_view content_type,
              const Headers& headers) {
  // The clock that `Date` reads, which `Last-Modified` must not be ahead of.
  const sys_seconds now{seconds(std::time(nullptr))};
  const Validators validators = overridden(validators_of(opened, now), headers, now);
  // The answer to another method is the result of an act, not the resource that it asks about.
  const Verdict verdict = is_get_or_head(request)
                              ? judge_preconditions(request.headers(), validators, now)
                              : Verdict::send_whole;
  if (verdict == Verdict::failed) return Response::plain(412);
  if (verdict == Verdict::not_modified) return described(Response(304), validators, headers);

  const bool may_send_range = verdict == Verdict::send_range && request.method() == "GET";
  const ByteRange range =
      select_range(may_send_range ? request.header("Range").value_or("") : "", opened.size());
  if (range.kind == ByteRange::unsatisfiable) {
    return Response::plain(416).with_header("Content-Range",
                                            "bytes */" + std::to_string(opened.size()));
  }
  const std::string_view type = headers.get("Content-Type").value_or(content_type);
  return described(with_bytes(std::move(opened), range, type), validators, headers);
}

}  // namespace netpark::http
