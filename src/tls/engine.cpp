// OpenSSL reads through a BIO of ours, with no read-ahead. It then takes one record at a time, so
// that we know when it has nothing left, and spare the call that would only say so.
//
// It never learns that the transport has ended, since it would then refuse to write too.

#include "tls/engine.hpp"

#include <algorithm>
#include <new>
#include <span>

#include "base/buffer_tail.hpp"
#include "tls/certificate.hpp"
#include "tls/client_settings.hpp"
#include "tls/failure.hpp"
#include "tls/server_settings.hpp"

namespace netpark::tls::detail {
namespace {

using netpark::detail::BufferTail;

/// A header, a nonce and a tag.
constexpr std::size_t record_overhead = 5 + 8 + 16;

long on_control(BIO* /*bio*/, int command, long /*number*/, void* /*pointer*/) noexcept {
  return command == BIO_CTRL_FLUSH ? 1 : 0;
}

}  // namespace

Engine::Engine(const std::shared_ptr<const ServerSettings>& settings)
    : settings_(settings), ssl_(settings->start()) {
  connect_bio();
}

Engine::Engine(const std::shared_ptr<const ClientSettings>& settings, const ServerName& name,
               std::uint16_t port)
    : settings_(settings),
      session_key_(name.text + ':' + std::to_string(port)),
      ssl_(settings->start(name, session_key_)) {
  connect_bio();
}

void Engine::connect_bio() {
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "netpark");
    require(made != nullptr);
    BIO_meth_set_read_ex(made, on_read);
    BIO_meth_set_write_ex(made, on_write);
    BIO_meth_set_ctrl(made, on_control);
    return made;
  }();
  BIO* bio = own(BIO_new(method)).release();
  BIO_set_data(bio, this);
  BIO_set_init(bio, 1);
  SSL_set_bio(ssl_.get(), bio, bio);
}

int Engine::on_read(BIO* bio, char* into, std::size_t room, std::size_t* count) noexcept {
  auto& self = *static_cast<Engine*>(BIO_get_data(bio));
  *count = self.input_.view().copy(into, room);
  if (*count == 0) {
    BIO_set_retry_read(bio);
    return 0;
  }
  BIO_clear_retry_flags(bio);
  self.swallowed_ += *count;
  self.input_.remove_prefix(*count);
  if (self.input_.empty()) self.input_ = {};
  return 1;
}

int Engine::on_write(BIO* bio, const char* bytes, std::size_t size, std::size_t* count) noexcept {
  auto& self = *static_cast<Engine*>(BIO_get_data(bio));
  BIO_clear_retry_flags(bio);
  try {
    self.make_room(size);
  } catch (const std::exception&) {
    self.failure_ = std::make_error_code(std::errc::not_enough_memory);
    return 0;
  }
  std::copy_n(reinterpret_cast<const std::byte*>(bytes), size, self.output_.end());
  BufferTail::extend(self.output_, size);
  *count = size;
  return 1;
}

void Engine::make_room(std::size_t size) {
  if (BufferTail::room(output_) >= size) return;
  Buffer larger = BufferTail::with_room((2 * output_.size()) + size);
  std::ranges::copy(output_, larger.data());
  BufferTail::extend(larger, output_.size());
  output_ = std::move(larger);
}

void Engine::reserve(std::size_t plaintext) {
  make_room(plaintext + (((plaintext / largest_record) + 1) * record_overhead));
}

Engine::Progress Engine::setback(int result) noexcept {
  switch (SSL_get_error(ssl_.get(), result)) {
    case SSL_ERROR_WANT_READ:
      return Progress::needs_input;
    case SSL_ERROR_ZERO_RETURN:
      has_ended_ = true;
      input_ = {};
      return Progress::ended;
    default:
      if (const std::error_code cause = take_failure(*ssl_); !failure_) failure_ = cause;
      input_ = {};
      return Progress::failed;
  }
}

Engine::Progress Engine::handshake() noexcept {
  forget_failures();
  const int result = SSL_do_handshake(ssl_.get());
  if (result != 1) return setback(result);
  swallowed_ = 0;
  (void)SSL_free_buffers(ssl_.get());
  return Progress::made;
}

/// What a read would find, if that can be told without OpenSSL; otherwise `made`.
Engine::Progress Engine::without_input() const noexcept {
  if (failure_) return Progress::failed;
  if (has_ended_) return Progress::ended;
  return most_to_decrypt() == 0 ? Progress::needs_input : Progress::made;
}

Engine::Progress Engine::decrypt(MutableBytes into, std::size_t& count) noexcept {
  Progress progress = without_input();
  if (progress == Progress::made) forget_failures();
  for (std::span room(into.data(), into.size()); progress == Progress::made && !room.empty();) {
    std::size_t size = 0;
    if (SSL_read_ex(ssl_.get(), room.data(), room.size(), &size) != 1) return setback(0);
    count += size;
    room = room.subspan(size);
    swallowed_ = room.empty() ? static_cast<std::size_t>(SSL_pending(ssl_.get())) : 0;
    progress = without_input();
  }
  return progress;
}

Engine::Progress Engine::peek() noexcept {
  if (const Progress known = without_input(); known != Progress::made) return known;
  forget_failures();
  char byte = 0;
  const int result = SSL_peek(ssl_.get(), &byte, 1);
  return result == 1 ? Progress::made : setback(result);
}

Engine::Progress Engine::encrypt(Bytes plaintext) noexcept {
  if (failure_) return Progress::failed;
  forget_failures();
  std::size_t size = 0;
  const int result = SSL_write_ex(ssl_.get(), plaintext.data(), plaintext.size(), &size);
  return result == 1 ? Progress::made : setback(result);
}

bool Engine::has_said_goodbye() const noexcept {
  return (SSL_get_shutdown(ssl_.get()) & SSL_SENT_SHUTDOWN) != 0;
}

void Engine::say_goodbye() noexcept {
  // A second call would wait for the peer's alert, and fail at any data before it.
  if (failure_ || has_said_goodbye()) return;
  SSL_shutdown(ssl_.get());
  forget_failures();
}

std::error_code Engine::update_keys() noexcept {
  if (failure_) return failure_;
  if (has_said_goodbye()) return std::make_error_code(std::errc::broken_pipe);
  if (SSL_version(ssl_.get()) != TLS1_3_VERSION) {
    return std::make_error_code(std::errc::operation_not_supported);
  }
  if (SSL_is_init_finished(ssl_.get()) == 0) {  // A message of the peer's is half received.
    return std::make_error_code(std::errc::resource_unavailable_try_again);
  }
  forget_failures();
  int result = SSL_key_update(ssl_.get(), SSL_KEY_UPDATE_REQUESTED);
  if (result == 1) result = SSL_do_handshake(ssl_.get());
  if (result != 1) setback(result);
  return failure_;
}

Info Engine::info() const {
  const SSL* ssl = ssl_.get();
  Info info{.version = SSL_version(ssl) == TLS1_3_VERSION ? Version::tls_1_3 : Version::tls_1_2,
            .cipher = SSL_CIPHER_standard_name(SSL_get_current_cipher(ssl)),
            .resumed = SSL_session_reused(ssl) == 1};

  const unsigned char* protocol = nullptr;
  unsigned size = 0;
  SSL_get0_alpn_selected(ssl, &protocol, &size);
  info.alpn.assign(protocol, protocol + size);

  if (SSL_is_server(ssl) == 0) {
    info.server_name = session_key_.substr(0, session_key_.rfind(':'));
  } else if (const char* sent = SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name)) {
    info.server_name = ServerName::parse(sent).value_or(ServerName()).text;
  }
  if (const X509* peer = SSL_get0_peer_certificate(ssl)) info.peer_certificate = describe(*peer);
  return info;
}

}  // namespace netpark::tls::detail
