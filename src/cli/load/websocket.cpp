#include "websocket.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "quantities.hpp"

namespace netpark::cli {
namespace {

constexpr unsigned final_bit = 0x80;
constexpr unsigned reserved_bits = 0x70;
constexpr unsigned opcode_bits = 0x0f;
constexpr unsigned mask_bit = 0x80;
constexpr unsigned largest_short_size = 125;
constexpr unsigned two_size_bytes_follow = 126;
constexpr unsigned eight_size_bytes_follow = 127;
constexpr std::size_t shortest_header = 2;
constexpr std::size_t mask_size = 4;

unsigned byte_at(std::string_view bytes, std::size_t index) {
  return static_cast<unsigned char>(bytes[index]);
}

std::uint64_t read_big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : bytes) value = (value << 8U) | static_cast<unsigned char>(byte);
  return value;
}

void append_big_endian(std::string& out, std::uint64_t value, std::size_t width) {
  while (width-- > 0) out += static_cast<char>(value >> (8 * width));
}

/// How long the header is, as far as its first bytes tell.
std::size_t header_size(std::string_view start) {
  if (start.size() < shortest_header) return shortest_header;
  const unsigned size = byte_at(start, 1);
  if (size == two_size_bytes_follow) return shortest_header + 2;
  return size == eight_size_bytes_follow ? shortest_header + 8 : shortest_header;
}

std::string_view take_up_to(std::uint64_t count, std::string_view& bytes) {
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(taken.size());
  return taken;
}

}  // namespace

std::string client_frame(Opcode opcode, std::string_view payload) {
  std::string frame(1, static_cast<char>(final_bit | std::to_underlying(opcode)));
  if (payload.size() <= largest_short_size) {
    frame += static_cast<char>(mask_bit | payload.size());
  } else {
    const bool is_long = payload.size() > UINT16_MAX;
    frame +=
        static_cast<char>(mask_bit | (is_long ? eight_size_bytes_follow : two_size_bytes_follow));
    append_big_endian(frame, payload.size(), is_long ? 8 : 2);
  }
  // A mask must be unpredictable only to whoever chooses the payload, and here nobody else does.
  std::string mask;
  append_big_endian(mask, std::hash<std::string_view>()(payload), mask_size);
  frame += mask;
  for (std::size_t index = 0; index < payload.size(); ++index) {
    frame += static_cast<char>(byte_at(payload, index) ^ byte_at(mask, index % mask_size));
  }
  return frame;
}

std::size_t FrameChecker::take(std::string_view bytes, std::string& answers) {
  std::size_t completed = 0;
  while (!bytes.empty() && (in_frame_ || take_header(bytes)) && take_payload(bytes)) {
    if (end_frame(answers)) ++completed;
  }
  return completed;
}

bool FrameChecker::take_header(std::string_view& bytes) {
  if (partial_.empty() && bytes.size() >= header_size(bytes)) {
    begin_frame(take_up_to(header_size(bytes), bytes));
    return true;
  }
  while (partial_.size() < header_size(partial_)) {
    if (bytes.empty()) return false;
    partial_ += take_up_to(1, bytes);
  }
  begin_frame(partial_);
  partial_.clear();
  return true;
}

void FrameChecker::begin_frame(std::string_view header) {
  const unsigned flags = byte_at(header, 0);
  if ((flags & reserved_bits) != 0 || (byte_at(header, 1) & mask_bit) != 0) {
    throw WrongReply("a frame is masked, or has a reserved bit set");
  }
  frame_ = {
      .opcode = static_cast<Opcode>(flags & opcode_bits),
      .is_final = (flags & final_bit) != 0,
      .payload_size = read_big_endian(header.substr(header.size() == shortest_header ? 1 : 2))};
  in_frame_ = true;
  if (frame_.is_control()) {
    if (frame_.opcode > Opcode::pong || !frame_.is_final ||
        frame_.payload_size > largest_short_size) {
      throw WrongReply("a control frame is unknown, fragmented or too long");
    }
    return;
  }
  if (frame_.opcode != (in_message_ ? Opcode::continuation : type_)) {
    throw WrongReply("a frame is not of the type that was sent");
  }
  if (expected_size_) {
    const std::uint64_t missing = *expected_size_ - message_size_;
    if (frame_.is_final ? frame_.payload_size != missing : frame_.payload_size > missing) {
      throw WrongReply("a message is not " + format_count(*expected_size_) + " bytes long");
    }
  }
  in_message_ = !frame_.is_final;
  message_size_ = in_message_ ? message_size_ + frame_.payload_size : 0;
}

bool FrameChecker::take_payload(std::string_view& bytes) {
  const std::string_view piece = take_up_to(frame_.payload_size, bytes);
  if (frame_.is_control()) {
    partial_ += piece;
  } else {
    take_data(piece, frame_.is_final && piece.size() == frame_.payload_size);
  }
  frame_.payload_size -= piece.size();
  return frame_.payload_size == 0;
}

bool FrameChecker::end_frame(std::string& answers) {
  in_frame_ = false;
  if (!frame_.is_control()) return frame_.is_final;
  if (frame_.opcode == Opcode::close) {
    if (partial_.size() < 2) throw WrongReply("it closed the WebSocket");
    const std::uint64_t status = read_big_endian(partial_.substr(0, 2));
    throw WrongReply("it closed the WebSocket with status " + std::to_string(status));
  }
  if (frame_.opcode == Opcode::ping) answers += client_frame(Opcode::pong, partial_);
  partial_.clear();
  return false;
}

}  // namespace netpark::cli
