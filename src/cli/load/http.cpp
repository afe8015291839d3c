#include "http.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "quantities.hpp"

namespace netpark::cli {
namespace {

namespace beast = boost::beast;

constexpr std::size_t largest_head = std::size_t{64} << 10U;
constexpr std::size_t largest_response = default_frame_limit;

// The nonce in RFC 6455, and its answer. A fresh one would only defeat caches on the way.
constexpr const char* websocket_key = "dGhlIHNhbXBsZSBub25jZQ==";
constexpr const char* websocket_accept = "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=";

class Parser : public beast::http::response_parser<beast::http::string_body> {
 public:
  explicit Parser(std::uint64_t largest_body = largest_response) {
    eager(true);
    header_limit(largest_head);
    body_limit(largest_body);
  }

  /// Gives how many of the bytes it has taken.
  std::size_t feed(std::string_view bytes) {
    std::size_t parsed = 0;
    beast::error_code error;
    while (!error && !is_done() && parsed < bytes.size()) {
      parsed += put(boost::asio::buffer(bytes.data(), bytes.size()) + parsed, error);
    }
    if (error && error != beast::http::error::need_more) {
      throw WrongReply("bad HTTP response: " + error.message());
    }
    return parsed;
  }

  [[nodiscard]] unsigned status() const { return get().result_int(); }

  void expect_status(unsigned expected) const {
    if (status() == expected) return;
    throw WrongReply("status " + std::to_string(status()) + ", not " + std::to_string(expected));
  }
};

/// One response, as it arrives.
class Response {
 public:
  /// Removes its own bytes from the front of `bytes`. True once it is whole.
  bool take(std::string_view& bytes) {
    // It copies what it is offered, and a long pipeline is mostly not its own.
    constexpr std::size_t usual_size = 512;
    while (!parser_.is_done() && !bytes.empty()) {
      bytes.remove_prefix(take_piece(bytes.substr(0, std::max(usual_size, wire_.size()))));
    }
    return parser_.is_done();
  }

  [[nodiscard]] const Parser& parsed() const { return parser_; }
  [[nodiscard]] const std::string& wire() const { return wire_; }

 private:
  /// Gives how many of the bytes are its own.
  std::size_t take_piece(std::string_view piece) {
    const std::size_t earlier = wire_.size();
    wire_ += piece;
    parsed_size_ += parser_.feed(std::string_view(wire_).substr(parsed_size_));
    if (parser_.is_done()) wire_.resize(parsed_size_);
    if (wire_.size() > largest_response) {
      throw WrongReply("a response is over " + format_count(largest_response) + " bytes long");
    }
    if (parser_.is_header_done() && parser_.need_eof()) {
      throw WrongReply("a response with status " + std::to_string(parser_.status()) +
                       " has neither a length nor chunks");
    }
    return wire_.size() - earlier;
  }

  Parser parser_;
  std::string wire_;
  std::size_t parsed_size_ = 0;
};

/// Most responses repeat the one before, but for a date that changes each second. Those cost a
/// comparison, and only the others are parsed.
class ResponseChecker final : public Checker {
 public:
  explicit ResponseChecker(const std::optional<std::string>& body) : body_(body) {}

  std::size_t take(std::string_view bytes, std::string& /*answers*/) override {
    std::size_t completed = 0;
    while (!bytes.empty() && (take_repeat(bytes) || take_new(bytes))) ++completed;
    return completed;
  }

 private:
  bool take_repeat(std::string_view& bytes) const {
    if (arriving_ || previous_.empty() || !bytes.starts_with(previous_)) return false;
    bytes.remove_prefix(previous_.size());
    return true;
  }

  bool take_new(std::string_view& bytes) {
    if (!arriving_) arriving_ = std::make_unique<Response>();
    if (!arriving_->take(bytes)) return false;
    arriving_->parsed().expect_status(200);
    if (body_ && arriving_->parsed().get().body() != *body_) {
      throw WrongReply("a body is not what --expect says");
    }
    previous_ = arriving_->wire();
    arriving_.reset();
    return true;
  }

  const std::optional<std::string>& body_;
  std::string previous_;
  std::unique_ptr<Response> arriving_;
};

class SuccessChecker final : public Checker {
 public:
  std::size_t take(std::string_view bytes, std::string& /*answers*/) override {
    std::size_t completed = 0;
    while (arriving_->take(bytes)) {
      if (const unsigned status = arriving_->parsed().status(); status / 100 != 2) {
        throw WrongReply("a message was refused with status " + std::to_string(status));
      }
      arriving_ = std::make_unique<Response>();
      ++completed;
    }
    return completed;
  }

 private:
  std::unique_ptr<Response> arriving_ = std::make_unique<Response>();
};

class EndlessResponseChecker final : public Checker {
 public:
  explicit EndlessResponseChecker(std::unique_ptr<Checker> body) : body_(std::move(body)) {}

  std::size_t take(std::string_view bytes, std::string& answers) override {
    unparsed_ += bytes;
    unparsed_.erase(0, parser_.feed(unparsed_));
    if (unparsed_.size() > largest_head) throw WrongReply("a chunk's header is too long");
    if (!parser_.is_header_done()) return 0;
    parser_.expect_status(200);
    const std::size_t completed = body_->take(std::exchange(parser_.get().body(), {}), answers);
    if (parser_.is_done()) throw WrongReply("it ended the stream of events");
    return completed;
  }

 private:
  std::unique_ptr<Checker> body_;
  Parser parser_{UINT64_MAX};
  std::string unparsed_;
};

void check_upgrade(std::string_view head) {
  Parser response;
  response.feed(head);
  response.expect_status(101);
  if (response.get()[beast::http::field::sec_websocket_accept] != websocket_accept) {
    throw WrongReply("Sec-WebSocket-Accept does not match the key");
  }
}

}  // namespace

std::string get_request(const Target& target, const std::string& more_fields) {
  return "GET " + target.path + " HTTP/1.1\r\nHost: " + target.authority + "\r\n" + more_fields +
         "\r\n";
}

std::unique_ptr<Checker> make_response_checker(const std::optional<std::string>& body) {
  return std::make_unique<ResponseChecker>(body);
}

std::unique_ptr<Checker> make_success_checker() { return std::make_unique<SuccessChecker>(); }

std::unique_ptr<Checker> make_endless_response_checker(std::unique_ptr<Checker> body) {
  return std::make_unique<EndlessResponseChecker>(std::move(body));
}

Task<Result<void>> upgrade_to_websocket(Conn conn, const Target& target, std::string more_fields) {
  const std::string request =
      get_request(target, more_fields +
                              "Upgrade: websocket\r\nConnection: Upgrade\r\n"
                              "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: " +
                              websocket_key + "\r\n");
  auto written = co_await conn.write(request);
  if (!written) co_return written;
  const auto head = co_await conn.read_until("\r\n\r\n", largest_head);
  if (!head) co_return std::unexpected(head.error());
  check_upgrade(head->view());
  co_return {};
}

}  // namespace netpark::cli
