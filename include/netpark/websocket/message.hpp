#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include <netpark/base/buffer.hpp>

namespace netpark::ws {

enum class Type : std::uint8_t { text = 1, binary = 2 };

/// Whether it may be sent as text: UTF-8 as RFC 3629 has it, with no surrogate or overlong form.
[[nodiscard]] bool is_utf8(std::string_view bytes) noexcept;

/// A message that was read. Its text is valid UTF-8. Copies share its memory.
class Message {
  /// Only a read has one.
  struct Key {
    explicit Key() = default;
  };

 public:
  Message(Key /*unused*/, Type type, Buffer& taken) noexcept
      : bytes_(netpark::detail::FreshBuffer::take(taken)), type_(type) {}

  [[nodiscard]] Type type() const noexcept { return type_; }
  [[nodiscard]] bool is_text() const noexcept { return type_ == Type::text; }
  [[nodiscard]] const Buffer& bytes() const noexcept { return bytes_; }
  [[nodiscard]] std::string_view view() const noexcept { return bytes_.view(); }
  [[nodiscard]] std::size_t size() const noexcept { return bytes_.size(); }

 private:
  friend class ReadOperation;
  friend class WriteOperation;

  Buffer bytes_;
  Type type_;
};

}  // namespace netpark::ws
