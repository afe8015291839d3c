#include "tls/record_engine.hpp"

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "base/buffer_tail.hpp"
#include "tls/failure.hpp"

namespace netpark::tls::detail {
namespace {

using netpark::detail::BufferTail;

/// Its type and its length. One byte follows, which says whether the peer is to update too.
constexpr std::array key_update_header = {std::byte{SSL3_MT_KEY_UPDATE}, std::byte{0}, std::byte{0},
                                          std::byte{1}};
/// Padding counts as content, and our ciphers add nothing but the tag.
constexpr std::size_t largest_sealed_record = Engine::largest_record + RecordCipher::overhead;

bool is_protected(const std::byte* header) noexcept {
  return static_cast<ContentType>(header[0]) == ContentType::data;
}

/// How many bytes it takes to judge the record that `bytes` starts. A bad header is enough.
std::size_t size_needed(const Buffer& bytes) noexcept {
  const bool has_body = bytes.size() >= record_header_size && is_protected(bytes.data()) &&
                        announced_size(bytes.data()) <= largest_sealed_record;
  return has_body ? announced_size(bytes.data()) : record_header_size;
}

}  // namespace

RecordEngine::RecordEngine(RecordCipher opener, RecordCipher sealer, Info info) noexcept
    : opener_(std::move(opener)), sealer_(std::move(sealer)), info_(std::move(info)) {}

template <class Work>
void RecordEngine::guarded(Work work) noexcept {
  if (failure()) return;
  try {
    work();
  } catch (const std::bad_alloc&) {
    output_ = {};  // Its last record may not be encrypted.
    fail(std::make_error_code(std::errc::not_enough_memory));
  }
  if (failure()) {  // Section 6 demands it.
    opener_.forget_keys();
    sealer_.forget_keys();
  }
}

void RecordEngine::discard_input() noexcept {
  Engine::discard_input();
  partial_record_ = {};
  plaintext_ = {};
}

Engine::Progress RecordEngine::peek() noexcept {
  if (plaintext_.empty() && !input_.empty()) {
    guarded([this] { open_records(); });
    trim(plaintext_, plaintext_.size());
  }
  return plaintext_.empty() ? standstill() : Progress::made;
}

Engine::Progress RecordEngine::decrypt(MutableBytes into, std::size_t& count) noexcept {
  const Progress progress = peek();
  const std::size_t size = std::min(into.size(), plaintext_.size());
  std::copy_n(plaintext_.data(), size, into.data());
  count += size;
  plaintext_.remove_prefix(size);
  if (plaintext_.empty()) plaintext_ = {};
  return progress;
}

Engine::Progress RecordEngine::decrypt_all(Buffer& plaintext) noexcept {
  const Progress progress = peek();
  plaintext = std::move(plaintext_);
  trim(plaintext, plaintext.size());
  return progress;
}

/// Uses up the input. Only a record that lies across two reads is copied.
void RecordEngine::open_records() {
  plaintext_ = BufferTail::with_room(partial_record_.size() + input_.size());
  while (!input_.empty()) {
    if (const std::size_t size = size_needed(input_);
        partial_record_.empty() && size <= input_.size()) {
      const View record(input_.data(), size);
      input_.remove_prefix(size);
      open(record);
    } else if (complete_partial_record()) {
      const Buffer record = std::move(partial_record_);
      open(record);
    }
  }
  input_ = {};
}

bool RecordEngine::complete_partial_record() {
  if (partial_record_.empty()) partial_record_ = BufferTail::with_room(largest_sealed_record);
  const std::size_t size =
      std::min(size_needed(partial_record_) - partial_record_.size(), input_.size());
  std::copy_n(input_.data(), size, partial_record_.end());
  BufferTail::extend(partial_record_, size);
  input_.remove_prefix(size);
  return partial_record_.size() == size_needed(partial_record_);
}

void RecordEngine::open(View record) {
  if (!is_protected(record.data())) return refuse(SSL_AD_UNEXPECTED_MESSAGE, SSL_R_BAD_RECORD_TYPE);
  if (announced_size(record.data()) > largest_sealed_record) {
    return refuse(SSL_AD_RECORD_OVERFLOW, SSL_R_ENCRYPTED_LENGTH_TOO_LONG);
  }
  // It lies past the end of the plaintext until it has proved to be genuine data.
  if (!opener_.open(record, plaintext_.end())) {
    return refuse(SSL_AD_BAD_RECORD_MAC, SSL_R_DECRYPTION_FAILED_OR_BAD_RECORD_MAC);
  }
  View content(plaintext_.end(), record.size() - record_header_size - RecordCipher::tag_size);
  auto type = ContentType::padding;
  for (; type == ContentType::padding && !content.empty();
       content = content.first(content.size() - 1)) {
    type = static_cast<ContentType>(content.back());
  }

  // Only data may be empty, and nothing may come inside a key update.
  const bool is_between_messages = key_update_bytes_ == 0;
  if (type == ContentType::data && is_between_messages) {
    return BufferTail::extend(plaintext_, content.size());
  }
  if (type == ContentType::handshake && !content.empty()) return on_key_update(content);
  if (type == ContentType::alert && !content.empty() && is_between_messages) {
    return on_alert(content);
  }
  refuse(SSL_AD_UNEXPECTED_MESSAGE, SSL_R_UNEXPECTED_RECORD);
}

void RecordEngine::on_alert(View content) {
  if (content.size() != 2) return refuse(SSL_AD_DECODE_ERROR, SSL_R_INVALID_ALERT);
  const int alert = std::to_integer<int>(content.back());
  if (alert == SSL_AD_CLOSE_NOTIFY) {
    end();
  } else if (alert != SSL_AD_USER_CANCELLED) {
    fail(code_of_alert(alert));
  }
}

/// It is the only handshake message that a client may still send, and it must end its record.
void RecordEngine::on_key_update(View fragment) {
  const View expected = View(key_update_header).subspan(key_update_bytes_);
  const std::size_t overlap = std::min(fragment.size(), expected.size());
  if (fragment.size() > expected.size() + 1 ||
      !std::ranges::equal(fragment.first(overlap), expected.first(overlap))) {
    return refuse(SSL_AD_UNEXPECTED_MESSAGE, SSL_R_UNEXPECTED_MESSAGE);
  }
  if (fragment.size() <= expected.size()) {
    key_update_bytes_ += static_cast<std::uint8_t>(fragment.size());
    return;
  }
  if (fragment.back() > std::byte{1}) return refuse(SSL_AD_ILLEGAL_PARAMETER, SSL_R_BAD_KEY_UPDATE);
  // The answer waits for our next data, so a peer that asks and never reads piles nothing up.
  if (fragment.back() == std::byte{1}) owes_key_update_ = true;
  key_update_bytes_ = 0;
  opener_.update();
}

void RecordEngine::refuse(int alert, int reason) {
  fail(code_of(Errc::protocol_violation, reason));
  send_alert(SSL3_AL_FATAL, alert);
}

void RecordEngine::send(ContentType type, View content) {
  sealer_.seal(type, content, extend_output(content.size() + RecordCipher::overhead));
}

void RecordEngine::send_alert(int level, int alert) {
  if (std::exchange(has_said_goodbye_, true)) return;
  send(ContentType::alert,
       std::array{static_cast<std::byte>(level), static_cast<std::byte>(alert)});
}

void RecordEngine::send_key_update(bool asks_for_one) {
  std::array<std::byte, key_update_header.size() + 1> message{};
  *std::ranges::copy(key_update_header, message.begin()).out = static_cast<std::byte>(asks_for_one);
  send(ContentType::handshake, message);
  sealer_.update();
}

Engine::Progress RecordEngine::encrypt(Bytes plaintext) noexcept {
  guarded([&] {
    if (std::exchange(owes_key_update_, false) || sealer_.records() >= most_records_per_key) {
      send_key_update(false);
    }
    for (View rest(plaintext.data(), plaintext.size()); !rest.empty();) {
      const std::size_t size = std::min(rest.size(), largest_record);
      send(ContentType::data, rest.first(size));
      rest = rest.subspan(size);
    }
  });
  return failure() ? Progress::failed : Progress::made;
}

void RecordEngine::say_goodbye() noexcept {
  guarded([this] { send_alert(SSL3_AL_WARNING, SSL_AD_CLOSE_NOTIFY); });
}

std::error_code RecordEngine::update_keys() noexcept {
  if (!failure() && has_said_goodbye_) return std::make_error_code(std::errc::broken_pipe);
  guarded([this] { send_key_update(true); });
  return failure();
}

}  // namespace netpark::tls::detail
