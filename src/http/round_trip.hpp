#pragma once

#include <cstdint>
#include <optional>

#include <netpark/base/detail/pool.hpp>

#include "http/body_reader.hpp"
#include "http/connection_pool.hpp"
#include "http/request_sender.hpp"

namespace netpark::http {

/// One request and its response, from taking a connection to giving it back. A `ClientResponse` is
/// a handle to one.
class RoundTrip : public netpark::detail::pool::Allocated {
 public:
  /// `deadline` is for the body. The caller applies it to `start`.
  RoundTrip(ConnectionPool& pool, const Url& url, Deadline deadline)
      : lease_(pool, url.origin), url_(url), deadline_(deadline) {}

  /// Ends when the response's head has come.
  Task<Result<void>> start(const Outgoing& request);

  [[nodiscard]] const Url& url() const noexcept { return url_; }
  [[nodiscard]] const ReceivedHead& received() const noexcept { return received_; }

  Task<Result<Buffer>> read();
  Task<Result<Buffer>> read_all(std::optional<std::uint64_t> limit);

 private:
  void begin_body(const Outgoing& request, Answer&& answer);
  void release_connection();
  std::unexpected<Error> fail(Error error);
  [[nodiscard]] Error body_error(Errc cause) const;

  ConnectionPool::Lease lease_;
  Url url_;
  Deadline deadline_;
  ReceivedHead received_;
  bool is_reusable_ = false;
  bool is_request_whole_ = false;

  Buffer arrived_;  // A whole body that came with its head, until it is read.
  BodyReader reader_;
  std::uint64_t streamed_ = 0;  // What `read` has given.
  std::optional<Error> failure_;
};

}  // namespace netpark::http
