#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <netpark/base/buffer.hpp>
#include <netpark/base/error.hpp>
#include <netpark/http/headers.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark::http {

class RoundTrip;

/// A response whose head has come. Its connection goes back to the pool at the end of the body, and
/// is closed if the response is dropped before that has arrived. It may outlive its client.
class ClientResponse {
 public:
  explicit ClientResponse(std::unique_ptr<RoundTrip> trip) noexcept;
  ClientResponse(ClientResponse&& other) noexcept;
  ClientResponse& operator=(ClientResponse&& other) noexcept;
  ~ClientResponse();

  [[nodiscard]] int status() const noexcept;
  /// Whether the status is from 200 to 299.
  [[nodiscard]] bool ok() const noexcept;
  [[nodiscard]] const Headers& headers() const noexcept;
  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const noexcept {
    return headers().get(name);
  }
  /// The one that answered, after any redirects.
  [[nodiscard]] std::string url() const;
  /// No value if the body comes in chunks, or ends with the connection. For HEAD, what GET gives.
  [[nodiscard]] std::optional<std::uint64_t> content_length() const noexcept;

  // One task at a time reads the body, and the response outlives the read. A body that is cut short
  // is `unexpected_eof` or `tls::Errc::truncated`, and a malformed one is `invalid_frame`. After a
  // failure, every read fails.

  /// All that is left. Fails with `frame_too_large` past `limit`, or `ClientOptions::max_body`.
  Task<Result<Buffer>> read_body(std::optional<std::uint64_t> limit = std::nullopt);
  /// The next piece, as soon as there is one, of a body of any size. Its end is `eof`. One that the
  /// caller cancels has consumed nothing, and may be made again.
  Task<Result<Buffer>> read();

 private:
  std::unique_ptr<RoundTrip> trip_;
};

}  // namespace netpark::http
