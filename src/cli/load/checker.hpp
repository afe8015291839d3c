#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "fault.hpp"
#include "payload.hpp"

namespace netpark::cli {

/// Checks what one connection receives, however it is split. It needs no socket.
class Checker {
 public:
  Checker() = default;
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;
  virtual ~Checker() = default;

  /// Takes the next bytes, and gives the number of replies that they complete. Appends to `answers`
  /// what the protocol owes the server for them. Throws `WrongReply`.
  virtual std::size_t take(std::string_view bytes, std::string& answers) = 0;
};

/// Compares bytes with a run of messages, in bulk.
class Expectation {
 public:
  /// Borrows `messages`, and expects them from number `first` on.
  Expectation(const Messages& messages, std::uint64_t first)
      : messages_(messages), start_(messages.position_of(first)) {}

  /// Gives the number of messages that `bytes` complete. Throws `WrongReply`.
  std::size_t take(std::string_view bytes);

  [[nodiscard]] std::size_t message_size() const { return messages_.size; }

 private:
  const Messages& messages_;
  std::uint64_t start_;
  std::uint64_t checked_ = 0;
};

/// For replies whose every byte is known ahead.
class ExactChecker final : public Checker {
 public:
  explicit ExactChecker(Expectation expectation) : expectation_(expectation) {}

  std::size_t take(std::string_view bytes, std::string& /*answers*/) override {
    return expectation_.take(bytes);
  }

 private:
  Expectation expectation_;
};

}  // namespace netpark::cli
