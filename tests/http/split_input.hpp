#pragma once

// Gives a parser its input in pieces, and writes down what it made of it. The property tests and
// the fuzzers share it.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <netpark/io/pipe.hpp>
#include <netpark/runtime/job.hpp>
#include <netpark/runtime/runtime.hpp>
#include <netpark/runtime/sleep.hpp>

#include "http/body_reader.hpp"
#include "http/head.hpp"

namespace netpark::test {

using Pieces = std::vector<std::string_view>;

/// The first `first` bytes, and the rest in pieces of `size`.
inline Pieces split(std::string_view bytes, std::size_t first, std::size_t size = SIZE_MAX) {
  Pieces pieces;
  for (std::size_t next = first; !bytes.empty(); next = size) {
    pieces.push_back(bytes.substr(0, next));
    bytes.remove_prefix(pieces.back().size());
  }
  return pieces;
}

/// In one piece, in two at each place, and byte by byte.
inline std::vector<Pieces> every_split(std::string_view bytes) {
  std::vector<Pieces> splits = {split(bytes, 1, 1)};
  for (std::size_t first = 1; first <= bytes.size(); ++first) splits.push_back(split(bytes, first));
  return splits;
}

/// With a virtual clock, the reader has dealt with each piece before the next comes.
inline Task<> feed(Conn conn, Pieces pieces, Clock::duration pause = std::chrono::nanoseconds(1)) {
  for (const std::string_view piece : pieces) {
    if (!co_await conn.write(piece) || !co_await sleep(pause)) co_return;
  }
  (void)conn.close_write();
}

template <class T>
T in_virtual_time(Task<T> work) {
  return run(std::move(work), {.io_uring = false, .virtual_clock = true});
}

inline std::string name_of(Errc cause) { return '<' + make_error_code(cause).message() + '>'; }
inline std::string name_of(const Error& error) { return '<' + error.code().message() + '>'; }

/// For each request: `METHOD target[body]`. Last comes a status, or the error that ended them.
inline Task<std::string> transcribe_requests(Pieces pieces, std::size_t limit) {
  const auto [near, far] = pipe();
  go(feed(far, std::move(pieces)));
  for (std::string transcript;; transcript += ']') {
    const Result<Buffer> text = co_await near.read_frame(http::HeadFraming(limit, true));
    if (!text) co_return transcript + name_of(text.error());
    const auto head = http::parse_request_head(text->view());
    if (!head) co_return transcript + std::to_string(head.error());
    transcript.append(head->method).append(" ").append(head->target).append("[");
    http::BodyReader reader(head->body, limit, {});
    const Result<Buffer> body = co_await reader.read_all(near);
    if (!body) co_return transcript + name_of(body.error());
    transcript += body->view();
  }
}

inline std::string requests_in(const Pieces& pieces, std::size_t limit = 1000) {
  return in_virtual_time(transcribe_requests(pieces, limit));
}

}  // namespace netpark::test
