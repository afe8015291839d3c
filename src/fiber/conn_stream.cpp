#include <netpark/fiber/conn_stream.hpp>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <string>
#include <string_view>

#include <netpark/base/log.hpp>
#include <netpark/runtime/wait.hpp>

namespace netpark {
namespace {

constexpr std::streamsize output_capacity = 16 * 1024;

char* begin_of(Buffer& buffer) noexcept { return reinterpret_cast<char*>(buffer.begin()); }
char* end_of(Buffer& buffer) noexcept { return reinterpret_cast<char*>(buffer.end()); }

}  // namespace

ConnStreambuf::~ConnStreambuf() {
  try {
    send();
  } catch (const std::exception& failure) {
    log(LogLevel::warning, std::string("a ConnStream lost its output: ") + failure.what());
  }
}

void ConnStreambuf::set_read_limit(std::uint64_t bytes) noexcept {
  allowance_ = bytes;
  setg(eback(), gptr(), gptr());
  expose_input();
}

void ConnStreambuf::expose_input() noexcept {
  const auto count = std::min(static_cast<std::uint64_t>(end_of(input_) - egptr()), allowance_);
  allowance_ -= count;
  setg(eback(), gptr(), egptr() + count);
}

ConnStreambuf::int_type ConnStreambuf::underflow() {
  if (allowance_ == 0) {
    error_ = Error(std::make_error_code(std::errc::message_size), "read", conn_.remote_address());
    return traits_type::eof();
  }
  if (!receive()) return traits_type::eof();
  expose_input();
  return traits_type::to_int_type(*gptr());
}

bool ConnStreambuf::receive() {
  if (!input_.empty()) before_input_ = input_.view().back();
  input_ = {};
  setg(nullptr, nullptr, nullptr);
  // The peer may be waiting for our reply before it says more.
  if (pptr() != pbase() && !send()) return false;

  auto chunk = wait(conn_.read());
  if (!chunk) {
    error_ = std::move(chunk.error());
    return false;
  }
  input_ = std::move(*chunk);
  setg(begin_of(input_), begin_of(input_), begin_of(input_));
  return true;
}

// Rare enough to copy the input, so that no read has to leave room in front of its bytes.
ConnStreambuf::int_type ConnStreambuf::pbackfail(int_type character) {
  if (gptr() != eback() || !before_input_) return traits_type::eof();
  const char previous = *before_input_;
  if (character != traits_type::eof() && character != traits_type::to_int_type(previous)) {
    return traits_type::eof();
  }
  Buffer extended(input_.size() + 1);
  *begin_of(extended) = previous;
  std::ranges::copy(input_, extended.begin() + 1);
  const std::ptrdiff_t exposed = egptr() - eback() + 1;
  input_ = std::move(extended);
  before_input_.reset();
  setg(begin_of(input_), begin_of(input_), begin_of(input_) + exposed);
  return traits_type::to_int_type(previous);
}

ConnStreambuf::int_type ConnStreambuf::overflow(int_type character) {
  if (!send()) return traits_type::eof();
  if (character == traits_type::eof()) return traits_type::not_eof(character);
  output_ = Buffer(output_capacity);
  setp(begin_of(output_), end_of(output_));
  return sputc(traits_type::to_char_type(character));
}

std::streamsize ConnStreambuf::xsputn(const char* text, std::streamsize count) {
  if (count < output_capacity) return std::streambuf::xsputn(text, count);
  return send(std::string_view(text, static_cast<std::size_t>(count))) ? count : 0;
}

int ConnStreambuf::sync() { return send() ? 0 : -1; }

bool ConnStreambuf::send(Bytes more) {
  // After a part has gone missing, the rest would only mislead the peer.
  if (output_is_broken_) return false;
  const std::string_view pending(pbase(), pptr());
  if (pending.empty() && more.size() == 0) return true;

  auto sent = more.size() == 0 ? wait(conn_.write(pending)) : wait(conn_.write({pending, more}));
  output_ = {};
  setp(nullptr, nullptr);
  if (sent) return true;
  output_is_broken_ = true;
  error_ = std::move(sent.error());
  return false;
}

}  // namespace netpark
