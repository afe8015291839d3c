#include "http/head.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/text.hpp"
#include "http/syntax.hpp"
#include "http/uri_syntax.hpp"

namespace netpark::http {
namespace {

/// What a head may be preceded by: some clients end a body with a line break too many.
constexpr std::size_t most_leading_bytes = 8;
constexpr std::string_view end_of_head = "\r\n\r\n";

/// Reads text that ends with an empty line. No step passes a line break that it has not asked
/// for, so none can leave the text.
class HeadCursor {
 public:
  explicit HeadCursor(std::string_view text) noexcept
      : next_(text.data()), end_(text.data() + text.size()) {}

  [[nodiscard]] const char* place() const noexcept { return next_; }
  [[nodiscard]] bool is_at_empty_line() const noexcept {
    return next_[0] == '\r' && next_[1] == '\n';
  }

  bool skip(char expected) noexcept { return skip({&expected, 1}); }
  bool skip(std::string_view expected) noexcept {
    const bool is_there = std::string_view(next_, end_).starts_with(expected);
    if (is_there) next_ += expected.size();
    return is_there;
  }

  std::string_view take(const CharacterSet& allowed) noexcept {
    const char* end = next_;
    while (allowed.contains(*end)) ++end;
    return {std::exchange(next_, end), end};
  }

  /// All up to a control character, but for a tab. Values are long, so it looks at eight bytes at
  /// a time.
  std::string_view take_text() noexcept {
    constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
    const char* start = next_;
    for (std::uint64_t word = 0; end_ - next_ >= 8; next_ += 8) {
      std::memcpy(&word, next_, sizeof(word));
      // The top bit shows in a byte that is below a space, or is DEL.
      if ((((word - (ones * ' ')) | (word + ones)) & ~word & (ones * 0x80)) != 0) break;
    }
    take(text_characters);
    return {start, next_};
  }

  /// The value of the line that nearly every request starts with: `Host: name`, with any port.
  /// For any other line it is empty, and takes nothing.
  [[gnu::always_inline]] std::string_view take_usual_host() noexcept {
    HeadCursor ahead = *this;
    if (!ahead.skip("Host: ")) return {};
    const std::string_view name = ahead.take(host_name_characters);
    if (ahead.skip(':')) ahead.take(digit_characters);
    const std::string_view value(name.data(), ahead.place());
    if (name.empty() || !ahead.skip(crlf)) return {};
    *this = ahead;
    return value;
  }

  /// 11 for `HTTP/1.1`, and 0 for what is no version.
  [[gnu::always_inline]] int take_version() noexcept {
    if (skip("HTTP/1.1")) return 11;
    if (!skip("HTTP/")) return 0;
    const std::string_view major = take(digit_characters);
    const std::string_view minor = skip('.') ? take(digit_characters) : "";
    if (major.size() != 1 || minor.size() != 1) return 0;
    return std::max(((major[0] - '0') * 10) + (minor[0] - '0'), 1);
  }

 private:
  const char* next_;
  const char* end_;
};

/// `equals_ignoring_case`, for a token and a name of small letters and hyphens. No other character
/// of a token differs from one of those in only the bit of case, so it needs no branch for each.
[[gnu::always_inline]] inline bool is_named(std::string_view token,
                                            std::string_view name) noexcept {
  if (token.size() != name.size()) return false;
  int difference = 0;
  for (std::size_t place = 0; place < name.size(); ++place) {
    difference |= (token[place] | 0x20) ^ name[place];
  }
  return difference == 0;
}

/// 0 for `chunked` alone, or else the status that refuses the list.
int judge_codings(std::string_view value) noexcept {
  bool is_chunked = false;
  int fault = 0;
  for (ListReader list(value); const auto coding = list.next();) {
    if (is_chunked) return 400;
    is_chunked = equals_ignoring_case(*coding, "chunked");
    if (!is_chunked) fault = 501;
  }
  return is_chunked ? fault : 400;
}

/// What a head's fields say of its body and its connection. It refuses whatever two parsers could
/// frame in two ways.
struct Fields {
  /// False if a line is malformed.
  [[gnu::always_inline]] bool read(HeadCursor& cursor, Head& head) noexcept {
    const char* start = cursor.place();
    head.host = cursor.take_usual_host();
    hosts = head.host.empty() ? 0 : 1;
    while (!cursor.is_at_empty_line()) {
      const std::string_view name = cursor.take(token_characters);
      if (name.empty() || !cursor.skip(':')) return false;
      const std::string_view value = cursor.take_text();
      if (!cursor.skip(crlf)) return false;
      note(name, value, head);
    }
    head.field_lines = {start, cursor.place()};
    head.keeps_alive = !says_close && (head.version >= 11 || says_keep_alive);
    if (framings > 1) refuse(400);
    return true;
  }

  [[gnu::always_inline]] void note(std::string_view name, std::string_view value,
                                   Head& head) noexcept {
    const auto is = [name](std::string_view known) { return is_named(name, known); };
    if (is("host") && head.status == 0) {
      head.host = trimmed(value);
      if (!head.host.empty() && !is_host_and_port(head.host)) refuse(400);
      ++hosts;
    } else if (is("connection")) {
      note_connection(trimmed(value));
    } else if (is("content-length")) {
      note_length(trimmed(value), head);
    } else if (is("transfer-encoding")) {
      note_codings(value, head);
    } else if (is("expect") && head.status == 0) {
      note_expectations(value, head);
    }
  }

  [[gnu::always_inline]] void note_connection(std::string_view value) noexcept {
    const bool is_usual = value == "keep-alive";
    says_keep_alive |= is_usual || has_token(value, "keep-alive");
    says_close |= !is_usual && has_token(value, "close");
  }

  void note_length(std::string_view value, Head& head) noexcept {
    const auto length = netpark::detail::parse_integer<std::uint64_t>(value);
    if (!length) refuse(400);
    head.body = {.length = length.value_or(0)};
    ++framings;
  }

  void note_codings(std::string_view value, Head& head) noexcept {
    refuse(head.version < 11 ? 400 : judge_codings(value));
    head.body = {.end = BodyShape::End::after_last_chunk};
    ++framings;
  }

  void note_expectations(std::string_view value, Head& head) noexcept {
    for (ListReader list(value); const auto expectation = list.next();) {
      head.expects_continue = head.version >= 11;
      if (!equals_ignoring_case(*expectation, "100-continue")) refuse(417);
    }
  }

  /// A 400 stands, since the standard demands it where the others are a choice.
  void refuse(int status) noexcept {
    if (fault == 0 || status == 400) fault = status;
  }

  int fault = 0;  // The status that refuses them.
  int hosts = 0;
  int framings = 0;
  bool says_close = false;
  bool says_keep_alive = false;
};

/// 0, or the status that refuses it. A later 1.x is read as 1.1 (RFC 9110, section 2.5).
int settle_version(int& version) noexcept {
  if (version / 10 != 1) return version == 0 ? 400 : 505;
  version = std::min(version, 11);
  return 0;
}

/// 0, or the status that refuses it.
int read_request(HeadCursor cursor, Head& head) noexcept {
  head.method = cursor.take(token_characters);
  if (head.method.empty() || !cursor.skip(' ')) return 400;
  head.target = cursor.take(visible_characters);
  if (head.target.empty() || !cursor.skip(' ')) return 400;
  head.version = cursor.take_version();
  if (!cursor.skip(crlf)) return 400;
  if (const int fault = settle_version(head.version); fault != 0) return fault;

  Fields fields;
  if (!fields.read(cursor, head)) return 400;
  const bool has_its_host = fields.hosts == 1 || (fields.hosts == 0 && head.version < 11);
  return has_its_host ? fields.fault : 400;
}

int read_response(HeadCursor cursor, Head& head, std::string_view method) noexcept {
  head.version = cursor.take_version();
  if (const int fault = settle_version(head.version); fault != 0) return fault;
  const std::string_view status = cursor.skip(' ') ? cursor.take(digit_characters) : "";
  if (status.size() != 3 || status.starts_with('0')) return 400;
  head.status = netpark::detail::parse_integer<int>(status).value_or(0);
  if (cursor.skip(' ')) cursor.take_text();
  if (!cursor.skip(crlf)) return 400;

  Fields fields;
  if (!fields.read(cursor, head)) return 400;
  if (fields.fault != 0) {
    // One that can have no body ends here, whatever its fields say (RFC 9112, section 6.3).
    if (status_allows_body(head.status) && method != "HEAD") return fields.fault;
    head.keeps_alive = false;
  }
  if (!status_allows_body(head.status)) {
    head.body = {};
  } else if (fields.framings == 0 || fields.fault != 0) {
    head.body = {.end = BodyShape::End::at_close};
  }
  head.body.may_fold_trailers = true;
  return 0;
}

template <auto read>
std::expected<Head, int> parse_head(std::string_view text, auto... context) noexcept {
  std::expected<Head, int> head;
  int fault = text.ends_with(end_of_head) ? read(HeadCursor(text), *head, context...) : 400;
  if (fault == 0 && head->size_in(text) != text.size()) fault = 400;
  if (fault != 0) head = std::unexpected(fault);
  return head;
}

}  // namespace

std::size_t Head::size_in(std::string_view text) const noexcept {
  return static_cast<std::size_t>(field_lines.data() - text.data()) + field_lines.size() +
         crlf.size();
}

Framing::Scan HeadFraming::scan(std::string_view bytes, std::uint64_t progress) const noexcept {
  std::size_t start = 0;
  if (bytes.empty() || !token_characters.contains(bytes.front())) [[unlikely]] {
    while (start < most_leading_bytes && bytes.substr(start).starts_with(crlf))
      start += crlf.size();
    const std::string_view rest = bytes.substr(start);
    if (rest.empty() || (rest == "\r" && start < most_leading_bytes)) return Scan::more();
    if (!token_characters.contains(rest.front())) return Scan::refuse();  // TLS, for one.
  }

  // `progress` is never past a line break whose next two bytes have not been seen.
  for (std::size_t end = std::max<std::size_t>(progress, start);; ++end) {
    end = std::min(bytes.find('\n', end), bytes.size());
    if (end - start > limit()) return Scan::refuse(Errc::frame_too_large);
    const std::size_t left = bytes.size() - end;
    // A bare line feed would be read otherwise by some proxies.
    if (left > 0 && bytes[end - 1] != '\r') return Scan::refuse();
    if (left > 1 && bytes[end + 1] != '\r') continue;
    if (left <= 2) return patient_ ? Scan::more(end) : Scan::refuse(Errc::unexpected_eof);
    if (bytes[end + 2] == '\n') return Scan::frame(start, end + 1 + crlf.size() - start);
  }
}

std::expected<Head, int> parse_request_head(std::string_view text) noexcept {
  return parse_head<read_request>(text);
}

bool parse_first_request_head(std::string_view bytes, Head& head) noexcept {
  return bytes.ends_with(end_of_head) && read_request(HeadCursor(bytes), head) == 0;
}

std::expected<Head, int> parse_response_head(std::string_view text,
                                             std::string_view method) noexcept {
  return parse_head<read_response>(text, method);
}

int status_for_oversized(std::string_view bytes, std::size_t limit) noexcept {
  const std::string_view allowed = bytes.substr(0, limit);
  if (allowed.contains('\n')) return 431;
  return allowed.contains(' ') ? 414 : 501;
}

}  // namespace netpark::http
