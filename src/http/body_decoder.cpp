#include "http/body_decoder.hpp"

#include <algorithm>
#include <charconv>

#include "http/syntax.hpp"

namespace netpark::http {
namespace {

using End = BodyShape::End;
using Step = BodyDecoder::Step;

/// What a chunk's first line may take without counting as overhead.
constexpr std::size_t ordinary_size_line = 20;
constexpr Step malformed{.fault = Errc::invalid_frame};
constexpr Step too_large{.fault = Errc::frame_too_large};

/// Removes `mark` and the blanks around it, if it comes next.
bool skip_mark(std::string_view& text, char mark) noexcept {
  std::string_view rest = text;
  take_while(rest, blank_characters);
  if (!rest.starts_with(mark)) return false;
  rest.remove_prefix(1);
  take_while(rest, blank_characters);
  text = rest;
  return true;
}

/// They are discarded, but a proxy that is lost in a malformed one would find the next chunk
/// elsewhere.
bool are_chunk_extensions(std::string_view text) noexcept {
  if (has_control(text)) return false;
  while (skip_mark(text, ';')) {
    if (take_while(text, token_characters).empty()) return false;
    if (!skip_mark(text, '=') || !take_while(text, token_characters).empty()) continue;
    const std::size_t quoted = text.starts_with('"') ? quoted_size(text) : 0;
    if (quoted == 0) return false;
    text.remove_prefix(quoted);
  }
  return text.empty();
}

bool is_field_line(std::string_view line) noexcept {
  return !take_while(line, token_characters).empty() && line.starts_with(':');
}

}  // namespace

BodyDecoder::BodyDecoder(const BodyShape& shape, std::uint64_t limit) noexcept
    : state_(shape.end == End::after_last_chunk ? State::chunk_size : State::data),
      end_(shape.end),
      may_fold_(shape.may_fold_trailers),
      allowance_(overhead_allowance),
      left_(shape.length),
      announced_(shape.length),
      limit_(limit) {
  if (end_ == End::after_length && left_ == 0) state_ = State::done;
}

Step BodyDecoder::step(std::string_view bytes) noexcept {
  if (state_ == State::data) return pass_data(bytes.size());
  if (state_ == State::chunk_end) return pass_chunk_end(bytes);
  if (state_ == State::chunk_size) return pass_chunk_size(bytes);
  return is_done() ? Step() : pass_trailer(bytes);
}

bool BodyDecoder::end_at_close() noexcept {
  if (end_ == End::at_close) state_ = State::done;
  return is_done();
}

inline Step BodyDecoder::pass_data(std::size_t available) noexcept {
  if (end_ == End::at_close) announced_ += available;
  if (is_past_limit()) return too_large;
  if (end_ == End::at_close) return {available, true};

  const auto size = static_cast<std::size_t>(std::min<std::uint64_t>(available, left_));
  allowance_ = static_cast<std::uint32_t>(std::min(allowance_ + size, overhead_allowance));
  left_ -= size;
  if (left_ == 0) state_ = end_ == End::after_last_chunk ? State::chunk_end : State::done;
  return {size, true};
}

inline Step BodyDecoder::pass_chunk_end(std::string_view bytes) noexcept {
  if (!bytes.starts_with(crlf)) return crlf.starts_with(bytes) ? Step() : malformed;
  state_ = State::chunk_size;
  return {crlf.size()};
}

inline Step BodyDecoder::pass_chunk_size(std::string_view bytes) noexcept {
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(bytes.data(), bytes.data() + bytes.size(), size, 16);
  const auto digits = static_cast<std::size_t>(end - bytes.data());
  Step line{digits + crlf.size()};
  if (digits > ordinary_size_line || !bytes.substr(digits).starts_with(crlf)) [[unlikely]] {
    line = pass_line(bytes, ordinary_size_line);
    if (line.size == 0) return line;
    if (!are_chunk_extensions(bytes.substr(digits, line.size - crlf.size() - digits))) {
      return malformed;
    }
  }
  if (error != std::errc()) return malformed;
  left_ = size;
  announced_ += std::min(size, UINT64_MAX - announced_);
  state_ = size != 0 ? State::data : State::trailer;
  return line;
}

Step BodyDecoder::pass_trailer(std::string_view bytes) noexcept {
  const Step line = pass_line(bytes, 0);
  if (line.size == 0) return line;
  const std::string_view text = bytes.substr(0, line.size - crlf.size());
  const bool is_folded =
      may_fold_ && state_ == State::later_trailer && blank_characters.contains(bytes.front());
  if (has_control(text) || !(text.empty() || is_folded || is_field_line(text))) return malformed;
  state_ = text.empty() ? State::done : State::later_trailer;
  return line;
}

Step BodyDecoder::pass_line(std::string_view bytes, std::size_t free) noexcept {
  const std::size_t longest = free + allowance_ + crlf.size();
  const std::size_t end = bytes.substr(0, longest).find('\n');
  if (end == std::string_view::npos) return bytes.size() < longest ? Step() : too_large;
  if (end == 0 || bytes[end - 1] != '\r') return malformed;
  allowance_ -= static_cast<std::uint32_t>(std::max(end - 1, free) - free);
  return {end + 1};
}

}  // namespace netpark::http
