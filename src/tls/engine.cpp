#include "tls/engine.hpp"

#include <algorithm>
#include <new>

#include "base/buffer_tail.hpp"

namespace netpark::tls::detail {

using netpark::detail::BufferTail;

void Engine::make_room(std::size_t size) {
  if (BufferTail::room(output_) >= size) return;
  Buffer larger = BufferTail::with_room((2 * output_.size()) + size);
  std::ranges::copy(output_, larger.data());
  BufferTail::extend(larger, output_.size());
  output_ = std::move(larger);
}

void Engine::reserve(std::size_t plaintext) {
  constexpr std::size_t header_nonce_and_tag = 5 + 8 + 16;
  make_room(plaintext + (((plaintext / largest_record) + 1) * header_nonce_and_tag));
}

std::byte* Engine::extend_output(std::size_t size) {
  make_room(size);
  BufferTail::extend(output_, size);
  return output_.end() - size;
}

Engine::Progress Engine::fail(std::error_code cause) noexcept {
  if (!failure_) failure_ = cause;
  input_ = {};
  return Progress::failed;
}

Engine::Progress Engine::end() noexcept {
  has_ended_ = true;
  input_ = {};
  return Progress::ended;
}

void trim(Buffer& plaintext, std::size_t size) noexcept {
  try {
    size != 0 ? plaintext.shrink_to(size) : void(plaintext = {});
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it has its size already.
  }
}

}  // namespace netpark::tls::detail
