#pragma once

// Finding and parsing the head of a request or a response. None of it needs a socket.

#include <cstddef>
#include <cstdint>
#include <expected>
#include <string_view>

#include <netpark/io/framing.hpp>

namespace netpark::http {

/// A frame is a head, with its empty line, and with any empty lines before it as its prefix.
class HeadFraming final : public Framing {
 public:
  /// One that is not `patient` refuses a head that has only partly come with `unexpected_eof`.
  constexpr HeadFraming(std::size_t limit, bool patient) noexcept
      : Framing(limit), patient_(patient) {}

  [[nodiscard]] Scan scan(std::string_view bytes, std::uint64_t progress) const noexcept override;
  [[nodiscard]] std::expected<Envelope, Errc> wrap(Bytes /*head*/) const noexcept override {
    return {};
  }

 private:
  bool patient_;
};

/// Where a body ends.
struct BodyShape {
  enum class End : std::uint8_t { after_length, after_last_chunk, at_close };

  End end = End::after_length;
  bool may_fold_trailers = false;  ///< A client has to take that, and a server need not.
  std::uint64_t length = 0;
};

/// Its views are of the text that was parsed.
struct Head {
  /// How much of the text that was parsed it takes up.
  [[nodiscard]] std::size_t size_in(std::string_view text) const noexcept;

  // Of a request.
  std::string_view method;
  std::string_view target;
  std::string_view host;
  bool expects_continue = false;
  // Of a response.
  int status = 0;

  int version = 11;
  std::string_view field_lines;
  BodyShape body;
  bool keeps_alive = true;  ///< Unless it takes a close to end the body.
};

/// They take what `HeadFraming` gives. The error is the status that says what is wrong.
std::expected<Head, int> parse_request_head(std::string_view text) noexcept;
/// Finds and parses in one pass, into a fresh `head`. It takes only a valid request at the very
/// start of bytes that end as a head does; for all else it is false, and `HeadFraming` decides.
bool parse_first_request_head(std::string_view bytes, Head& head) noexcept;
/// `method` is the request's. For HEAD, its `body` is the one that a GET would have had.
std::expected<Head, int> parse_response_head(std::string_view text,
                                             std::string_view method) noexcept;

/// The status for the start of a request that `HeadFraming` has found too large for `limit`.
[[nodiscard]] int status_for_oversized(std::string_view bytes, std::size_t limit) noexcept;

[[nodiscard]] constexpr bool status_allows_body(int status) noexcept {
  return status >= 200 && status != 204 && status != 304;
}

}  // namespace netpark::http
