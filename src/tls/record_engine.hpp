#pragma once

// What is left of TLS 1.3 for a server once the handshake is over: data, alerts and key updates
// (RFC 8446, sections 4.6.3, 5 and 6). It is the part that kernel TLS takes over from libssl, and
// for the same reasons. libssl spends more on a small record than the cipher does, copies each one,
// and keeps 10 KB more for a connection.
//
// A client stays with libssl, which has to see the tickets that come later.

#include <cstddef>
#include <cstdint>
#include <span>

#include "tls/engine.hpp"
#include "tls/record_cipher.hpp"

namespace netpark::tls::detail {

class RecordEngine final : public Engine {
 public:
  RecordEngine(RecordCipher opener, RecordCipher sealer, Info info) noexcept;

  void discard_input() noexcept override;
  Progress peek() noexcept override;
  Progress decrypt(MutableBytes into, std::size_t& count) noexcept override;
  Progress decrypt_all(Buffer& plaintext) noexcept override;
  Progress encrypt(Bytes plaintext) noexcept override;
  void say_goodbye() noexcept override;
  std::error_code update_keys() noexcept override;
  [[nodiscard]] Info info() const override { return info_; }

 private:
  using View = std::span<const std::byte>;

  template <class Work>
  void guarded(Work work) noexcept;

  void open_records();
  bool complete_partial_record();
  void open(View record);
  void on_alert(View content);
  void on_key_update(View fragment);
  void refuse(int alert, int reason);

  void send(ContentType type, View content);
  void send_alert(int level, int alert);
  void send_key_update(bool asks_for_one);

  RecordCipher opener_;
  RecordCipher sealer_;
  Buffer partial_record_;
  Buffer plaintext_;
  std::uint8_t key_update_bytes_ = 0;  // How much of one has come, if it is in several records.
  bool owes_key_update_ = false;
  bool has_said_goodbye_ = false;
  Info info_;
};

}  // namespace netpark::tls::detail
