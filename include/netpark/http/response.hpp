#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include <netpark/base/buffer.hpp>
#include <netpark/base/bytes.hpp>
#include <netpark/base/detail/pool.hpp>
#include <netpark/base/error.hpp>
#include <netpark/http/body_writer.hpp>
#include <netpark/http/headers.hpp>
#include <netpark/io/conn.hpp>
#include <netpark/net/server.hpp>
#include <netpark/runtime/cancellation.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark::http {

/// A whole body. Text and other bytes are copied; a `Buffer` is shared, and must not change again.
struct Content {
  Content() = default;
  Content(Buffer shared) noexcept : bytes(std::move(shared)) {}
  template <std::convertible_to<Bytes> Source>
    requires(!std::same_as<std::remove_cvref_t<Source>, Buffer>)
  Content(Source&& source) : bytes(Buffer::copy_of(std::forward<Source>(source))) {}

  Buffer bytes;
};

/// Takes a `BodyWriter&`, and gives a `Task<>` or a `Task<Result<void>>`.
template <class Function>
concept BodyFunction =
    std::same_as<std::invoke_result_t<Function&, BodyWriter&>, Task<>> ||
    std::same_as<std::invoke_result_t<Function&, BodyWriter&>, Task<Result<void>>>;

/// A body that is made while it is sent.
class BodySource : public netpark::detail::pool::Allocated {
 public:
  template <BodyFunction Function>
  static std::unique_ptr<BodySource> from(Function function) {
    struct Source final : BodySource {
      explicit Source(Function&& kept) : produce(std::move(kept)) {}

      Task<Result<void>> write_to(BodyWriter& body) override {
        if constexpr (std::same_as<decltype(produce(body)), Task<>>) {
          co_await produce(body);
          co_return check_cancellation();  // Work that was cut off is no whole body.
        } else {
          co_return co_await produce(body);
        }
      }

      Function produce;
    };
    return std::make_unique<Source>(std::move(function));
  }

  virtual ~BodySource() = default;
  virtual Task<Result<void>> write_to(BodyWriter& body) = 0;
};

/// What a handler answers. The server adds `Date`, and writes `Content-Length` and
/// `Transfer-Encoding` itself. `Connection: close` makes it close.
class [[nodiscard]] Response {
 public:
  /// With no body. Throws `std::invalid_argument` unless `status` is 101, or from 200 to 999.
  explicit Response(int status = 200);
  Response(int status, std::string_view content_type, Content body);

  static Response text(Content body, int status = 200);
  static Response html(Content body, int status = 200);
  static Response json(Content body, int status = 200);
  /// The status's own phrase as text: `Not Found`.
  static Response plain(int status);
  /// Escapes what a URL may not hold. Throws `std::invalid_argument` for a line break.
  static Response redirect(std::string_view location, int status = 303);

  /// A body that `produce` writes, after the handler has returned; it may still use the request.
  /// If it fails or throws, the client sees a broken body, never a short one.
  template <BodyFunction Function>
  static Response stream(std::string_view content_type, Function produce,
                         std::optional<std::uint64_t> length = std::nullopt) {
    Response response(200, content_type, {});
    response.source_ = BodySource::from(std::move(produce));
    response.length_ = length;
    return response;
  }

  /// After the head, `start(conn, serving)` gives the task that has the connection from then on.
  /// `start` and the request are gone before that task runs, and no HTTP timeout applies to it.
  /// It is cancelled as soon as the server stops, unless it calls `serving.claim_grace()`. If the
  /// request has a body that is unread, the answer is 400 instead. A 101 needs an `Upgrade`
  /// header, and becomes 426 unless the client has offered that protocol in HTTP/1.1.
  template <std::invocable<const Conn&, Serving&> Start>
  static Response take_over(int status, Start start) {
    struct Starter final : Successor {
      explicit Starter(Start&& kept) : function(std::move(kept)) {}
      Task<> begin(const Conn& conn, Serving& serving) override { return function(conn, serving); }

      Start function;
    };
    Response response(status);
    response.successor_ = std::make_unique<Starter>(std::move(start));
    return response;
  }

  [[nodiscard]] int status() const noexcept { return status_; }
  [[nodiscard]] Headers& headers() noexcept { return headers_; }
  [[nodiscard]] const Headers& headers() const noexcept { return headers_; }
  /// Empty for one that is streamed.
  [[nodiscard]] const Buffer& body() const noexcept { return body_; }

  /// `headers().add`, for use in an expression.
  Response with_header(std::string_view name, std::string_view value) &&;
  Response with_status(int status) &&;

 private:
  friend class Exchange;

  class Successor : public netpark::detail::pool::Allocated {
   public:
    virtual ~Successor() = default;
    virtual Task<> begin(const Conn& conn, Serving& serving) = 0;
  };

  Response(const std::string_view* type_line, Content&& body, int status);

  int status_;
  Headers headers_;
  Buffer body_;
  std::optional<std::uint64_t> length_;  // Of what `source_` writes.
  std::unique_ptr<BodySource> source_;
  std::unique_ptr<Successor> successor_;
};

/// `Not Found` for 404. Empty for a status that has none.
[[nodiscard]] std::string_view reason_phrase(int status) noexcept;

}  // namespace netpark::http
