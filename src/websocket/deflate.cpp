#include "websocket/deflate.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <new>
#include <span>
#include <string_view>

#include "base/buffer_tail.hpp"

namespace netpark::ws {
namespace {

using netpark::detail::BufferTail;

/// What every flushed message ends with, and so is sent without.
constexpr std::string_view flush_marker("\x00\x00\xFF\xFF", 4);
constexpr std::size_t smallest_worth_compressing = 128;

/// Whether samples from all over it have as many different bytes as random ones would. That is so
/// for what is compressed or encrypted already, on which zlib is at its slowest and saves nothing.
bool looks_random(Bytes message) noexcept {
  constexpr std::size_t sample_size = 256;
  constexpr std::size_t most_samples = 16;
  // Random samples have 162, with a deviation of 5. Text has under 100, and a counter has 256.
  constexpr std::size_t fewest_values = 143;
  constexpr std::size_t most_values = 181;

  const std::size_t samples = std::min(message.size() / sample_size, most_samples);
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const std::size_t middle = message.size() / samples / 2 * (2 * sample + 1);
    std::array<bool, 256> is_present{};
    for (const std::byte byte : std::span(message.data() + middle - sample_size / 2, sample_size)) {
      is_present[std::to_integer<std::size_t>(byte)] = true;
    }
    const auto values = static_cast<std::size_t>(std::ranges::count(is_present, true));
    if (values < fewest_values || values > most_values) return false;
  }
  return samples != 0;
}

void set_input(z_stream& stream, Bytes bytes) noexcept {
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
}

void set_output(z_stream& stream, std::byte* place, std::size_t room) noexcept {
  stream.next_out = reinterpret_cast<Bytef*>(place);
  stream.avail_out = static_cast<uInt>(room);
}

/// A thread's streams. Each takes its memory at its first use.
class Streams {
 public:
  Streams() = default;
  Streams(const Streams&) = delete;
  Streams& operator=(const Streams&) = delete;
  ~Streams() {
    deflateEnd(&deflater_);
    inflateEnd(&inflater_);
  }

  z_stream& fresh_deflater(int window_bits) {
    if (window_bits == deflater_bits_ && deflateReset(&deflater_) == Z_OK) return deflater_;
    deflateEnd(&deflater_);
    constexpr int memory_level = 8;
    if (deflateInit2(&deflater_, Z_BEST_SPEED, Z_DEFLATED, -window_bits, memory_level,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
    deflater_bits_ = window_bits;
    return deflater_;
  }

  z_stream& fresh_inflater() {
    if (inflateReset(&inflater_) != Z_OK &&
        inflateInit2(&inflater_, -int{largest_window_bits}) != Z_OK) {
      throw std::bad_alloc();
    }
    return inflater_;
  }

 private:
  z_stream deflater_{};
  z_stream inflater_{};
  int deflater_bits_ = 0;
};

thread_local Streams streams;

/// Inflates all of `input`, and says whether that has ended between two blocks.
std::expected<bool, Errc> inflate_onto(Buffer& message, z_stream& stream, Bytes input,
                                       std::size_t limit) {
  set_input(stream, input);
  for (;;) {
    if (BufferTail::room(message) == 0) {
      const std::size_t wanted = 4 * std::max({message.size(), input.size(), std::size_t{64}});
      BufferTail::move_to_block_of(message, std::min(wanted, limit + 1));
    }
    const std::size_t room = BufferTail::room(message);
    set_output(stream, message.end(), room);
    const int status = inflate(&stream, Z_SYNC_FLUSH);
    BufferTail::extend(message, room - stream.avail_out);
    if (message.size() > limit) return std::unexpected(Errc::frame_too_large);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status != Z_OK && status != Z_BUF_ERROR && status != Z_STREAM_END) {
      return std::unexpected(Errc::invalid_frame);
    }
    constexpr int at_block_boundary = 128;
    const bool is_between_blocks =
        status == Z_STREAM_END || (stream.data_type & at_block_boundary) != 0;
    // A sender may mark a block as the last, and still go on.
    if (status == Z_STREAM_END) inflateResetKeep(&stream);
    const bool may_hold_output = stream.avail_out == 0 && !is_between_blocks;
    if (stream.avail_in == 0 && !may_hold_output) return is_between_blocks;
  }
}

}  // namespace

std::optional<Buffer> compress(Bytes message, std::uint8_t window_bits) {
  if (message.size() < smallest_worth_compressing || window_bits < smallest_window_bits ||
      looks_random(message)) {
    return std::nullopt;
  }
  z_stream& stream = streams.fresh_deflater(window_bits);
  Buffer compressed(message.size());
  set_input(stream, message);
  set_output(stream, compressed.data(), compressed.size());
  if (deflate(&stream, Z_SYNC_FLUSH) != Z_OK || stream.avail_out == 0) return std::nullopt;
  compressed.remove_suffix(stream.avail_out + flush_marker.size());
  return compressed;
}

std::expected<Buffer, Errc> decompress(Bytes compressed, std::size_t limit) {
  Buffer message;
  if (compressed.size() == 0) return message;
  z_stream& stream = streams.fresh_inflater();
  std::expected<bool, Errc> is_whole = inflate_onto(message, stream, compressed, limit);
  if (is_whole == false) is_whole = inflate_onto(message, stream, flush_marker, limit);
  if (!is_whole.has_value()) return std::unexpected(is_whole.error());
  if (!*is_whole) return std::unexpected(Errc::invalid_frame);
  message.shrink_to(message.size());
  return message;
}

}  // namespace netpark::ws
