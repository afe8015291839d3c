#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <variant>

#include <netpark/http/handler.hpp>
#include <netpark/http/server.hpp>

#include "http/body_reader.hpp"
#include "http/departure_watch.hpp"
#include "http/response_head.hpp"

namespace netpark::http {

/// One request and its response, on a server.
///
/// Its receiving half is in exchange_request.cpp, and its answering half in exchange_response.cpp.
class Exchange final : public Request {
 public:
  /// What becomes of the connection.
  enum class Next : std::uint8_t {
    request,
    close,
    drain_and_close,  ///< The client may still be sending, and a plain close would reset it.
    reset,
    successor,
  };

  Exchange(const Conn& conn, Serving& serving, const ServerOptions& options) noexcept
      : Request(conn),
        serving_(serving),
        options_(options),
        watch_(conn, options.half_close_timeout) {}

  /// Takes a head that `HeadFraming` has found. Gives 0, or the status that refuses it.
  int accept(Buffer&& text);
  /// The same for a pipelined head, which it reads by itself. No value, and nothing has happened,
  /// if that takes an ordinary read.
  std::optional<int> accept_buffered();
  /// Answers a request that it has accepted. If that may have to wait, a task does the rest.
  std::variant<Next, Task<Next>> answer(const Handler& handler);
  /// Answers any other.
  Next refuse(int status);
  /// The same, for the `bytes` that have come of a head that could not be read.
  Next refuse_unframed(const Error& error, std::string_view bytes);
  /// After `Next::successor`.
  Task<> start_successor() { return successor_->begin(conn(), serving_); }

 private:
  friend class Request;

  int accept(const Head& head, const char* parsed, Buffer&& text);
  int accept_target();
  void note_method_of_refused(std::string_view bytes) noexcept;
  void invite_body();
  Task<Result<Buffer>> read_body_by(Task<Result<Buffer>> (BodyReader::*reading)(const Conn&));
  void note_body_failure(const Error& error) noexcept;

  void log_throw(const std::exception_ptr& exception) const noexcept;
  Task<Next> run(const Handler* handler, std::optional<Response> answer);
  [[nodiscard]] std::optional<Response> objection_to_switch(const Response& response) const;
  Response& settle(std::optional<Response>& answer);
  ResponseHead head_of(Response& response);
  [[nodiscard]] bool can_skip_body() const noexcept;
  [[nodiscard]] bool has_body(const Response& response) const noexcept;
  [[nodiscard]] bool is_streamed(const Response& response) const noexcept;
  [[nodiscard]] std::array<Bytes, 4> pieces_of(const ResponseHead& head,
                                               const Response& response) const noexcept;
  Task<Next> send_slowly(const ResponseHead& head, Response& response);
  Task<bool> stream_body(Response& response);
  Next next_after(Response& sent) noexcept;
  Task<Next> skip_body();

  Serving& serving_;
  const ServerOptions& options_;
  Buffer respelled_path_;  // Empty if the target has it as it should be.
  BodyReader body_;
  BodyShape shape_;
  DepartureWatch watch_;
  std::unique_ptr<Response::Successor> successor_;
  int body_fault_ = 0;  // The status for a body that could not be read.
  bool owes_continue_ = false;
  bool keeps_alive_ = false;
};

}  // namespace netpark::http
