#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <netpark/base/buffer.hpp>
#include <netpark/http/headers.hpp>
#include <netpark/http/response.hpp>
#include <netpark/runtime/clock.hpp>

namespace netpark::http {

/// What a client sends: nothing, whatever makes a `Content`, or a stream.
class RequestBody {
 public:
  RequestBody() = default;
  template <std::convertible_to<Content> Whole>
  RequestBody(Whole&& whole) : bytes_(Content(std::forward<Whole>(whole)).bytes) {}

  /// A body that `produce` writes; in chunks, unless it has a `length`. It is called at most once,
  /// and has ended when `send` does, so it may borrow the caller's locals. If it fails or throws,
  /// so does `send`, and the server sees a broken body, never a short one.
  template <BodyFunction Function>
  static RequestBody stream(Function produce, std::optional<std::uint64_t> length = std::nullopt) {
    RequestBody body;
    body.source_ = BodySource::from(std::move(produce));
    body.length_ = length;
    return body;
  }

  /// No value if it goes in chunks.
  [[nodiscard]] std::optional<std::uint64_t> length() const noexcept {
    return source_ ? length_ : bytes_.size();
  }
  /// Empty for a stream.
  [[nodiscard]] const Buffer& bytes() const noexcept { return bytes_; }
  /// Null unless it is a stream.
  [[nodiscard]] BodySource* source() const noexcept { return source_.get(); }

 private:
  Buffer bytes_;
  std::unique_ptr<BodySource> source_;
  std::optional<std::uint64_t> length_;
};

struct ClientRequest {
  std::string method = "GET";
  /// `http://` or `https://`. Pass what comes from elsewhere through `percent_encode`.
  std::string url;
  /// The client adds `Host` and `User-Agent` unless they are here. It writes `Content-Length` and
  /// `Transfer-Encoding` itself. `Connection: close` makes it close.
  Headers headers;
  RequestBody body;
  /// In the place of `ClientOptions::timeout`.
  std::optional<Clock::duration> timeout;
};

}  // namespace netpark::http
