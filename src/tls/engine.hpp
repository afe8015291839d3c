#pragma once

#include <cstddef>
#include <cstdint>
#include <system_error>
#include <utility>

#include <netpark/base/buffer.hpp>
#include <netpark/base/bytes.hpp>
#include <netpark/base/detail/pool.hpp>
#include <netpark/tls/session.hpp>

namespace netpark::tls::detail {

/// One side of the protocol, with no I/O: it is fed ciphertext, and any call may leave some to be
/// sent. It holds buffers only for bytes that are on their way. One thread uses it at a time.
class Engine : public netpark::detail::pool::Allocated {
 public:
  enum class Progress : std::uint8_t {
    made,
    needs_input,  ///< It has used up all that it was fed.
    ended,        ///< The peer's close alert has come.
    failed,       ///< For good, in both directions: see `failure`.
  };

  /// The most plaintext that a record holds.
  static constexpr std::size_t largest_record = std::size_t{1} << 14;
  /// AES-GCM is safe for about 2^24.5 records under one key.
  static constexpr std::uint64_t most_records_per_key = std::uint64_t{1} << 24;

  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// Only after `needs_input`.
  void feed(Buffer ciphertext) noexcept { input_ = std::move(ciphertext); }
  Buffer take_output() noexcept { return std::move(output_); }
  virtual void discard_input() noexcept { input_ = {}; }

  /// `made` if there is a byte to decrypt.
  virtual Progress peek() noexcept = 0;
  /// Fills as much of `into` as it can, and adds that to `count`, whatever then stops it.
  virtual Progress decrypt(MutableBytes into, std::size_t& count) noexcept = 0;
  /// The same, into a new buffer. If it throws, it has consumed nothing.
  virtual Progress decrypt_all(Buffer& plaintext) = 0;

  /// Prepares for so many bytes to be encrypted, in full records.
  void reserve(std::size_t plaintext);
  /// All or nothing. It may need input while a handshake message of the peer's is half received.
  virtual Progress encrypt(Bytes plaintext) noexcept = 0;
  /// Sends the close alert, once.
  virtual void say_goodbye() noexcept = 0;
  /// Gives the reason if it cannot.
  virtual std::error_code update_keys() noexcept = 0;

  [[nodiscard]] std::error_code failure() const noexcept { return failure_; }
  [[nodiscard]] virtual Info info() const = 0;

 protected:
  Engine() = default;

  /// Adds so many bytes to the output, for the caller to fill.
  std::byte* extend_output(std::size_t size);
  /// Only the first cause is kept.
  Progress fail(std::error_code cause) noexcept;
  Progress end() noexcept;
  /// Why there is no more to decrypt.
  [[nodiscard]] Progress standstill() const noexcept {
    if (failure_) return Progress::failed;
    return has_ended_ ? Progress::ended : Progress::needs_input;
  }

  Buffer input_;
  Buffer output_;

 private:
  void make_room(std::size_t size);

  std::error_code failure_;
  bool has_ended_ = false;
};

/// `Buffer::shrink_to`, for bytes that must not be lost: with no memory, they keep their block.
void trim(Buffer& plaintext, std::size_t size) noexcept;

}  // namespace netpark::tls::detail
