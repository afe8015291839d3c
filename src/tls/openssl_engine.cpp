// OpenSSL reads through a BIO of ours, with no read-ahead. It then takes one record at a time, so
// that we know when it has nothing left, and spare the call that would only say so.
//
// It never learns that the transport has ended, since it would then refuse to write too.

#include "tls/openssl_engine.hpp"

#include <algorithm>
#include <new>
#include <span>
#include <string_view>

#include "tls/certificate.hpp"
#include "tls/client_settings.hpp"
#include "tls/failure.hpp"
#include "tls/record_engine.hpp"
#include "tls/server_settings.hpp"

namespace netpark::tls::detail {
namespace {

std::uint64_t count_records(Buffer bytes) noexcept {
  std::uint64_t count = 0;
  for (; !bytes.empty(); ++count) bytes.remove_prefix(announced_size(bytes.data()));
  return count;
}

long on_control(BIO* /*bio*/, int command, long /*number*/, void* /*pointer*/) noexcept {
  return command == BIO_CTRL_FLUSH ? 1 : 0;
}

}  // namespace

OpenSslEngine::OpenSslEngine(const std::shared_ptr<const ServerSettings>& settings)
    : settings_(settings), ssl_(settings->start(secrets_)) {
  connect_bio();
}

OpenSslEngine::OpenSslEngine(const std::shared_ptr<const ClientSettings>& settings,
                             const ServerName& name, std::uint16_t port,
                             std::uint64_t records_per_key)
    : settings_(settings),
      session_key_(name.text + ':' + std::to_string(port)),
      ssl_(settings->start(name, session_key_)),
      records_per_key_(records_per_key) {
  connect_bio();
}

void OpenSslEngine::connect_bio() {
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

int OpenSslEngine::on_read(BIO* bio, char* into, std::size_t room, std::size_t* count) noexcept {
  auto& self = *static_cast<OpenSslEngine*>(BIO_get_data(bio));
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

int OpenSslEngine::on_write(BIO* bio, const char* bytes, std::size_t size,
                            std::size_t* count) noexcept {
  auto& self = *static_cast<OpenSslEngine*>(BIO_get_data(bio));
  BIO_clear_retry_flags(bio);
  try {
    std::copy_n(reinterpret_cast<const std::byte*>(bytes), size, self.extend_output(size));
  } catch (const std::bad_alloc&) {
    self.fail(std::make_error_code(std::errc::not_enough_memory));
    return 0;
  }
  *count = size;
  return 1;
}

Engine::Progress OpenSslEngine::setback(int result) noexcept {
  switch (SSL_get_error(ssl_.get(), result)) {
    case SSL_ERROR_WANT_READ:
      free_idle_buffers();
      return Progress::needs_input;
    case SSL_ERROR_ZERO_RETURN:
      return end();
    default:
      return fail(take_failure(*ssl_));
  }
}

/// OpenSSL frees each after its own use, but a ticket makes it allocate one for writing too.
void OpenSslEngine::free_idle_buffers() noexcept {
  // Before 3.0.14, it did not always notice that a record was half read.
  const bool is_between_records =
      SSL_has_pending(ssl_.get()) == 0 && std::string_view(SSL_rstate_string(ssl_.get())) == "RH";
  if (is_between_records) SSL_free_buffers(ssl_.get());
}

Engine::Progress OpenSslEngine::handshake() noexcept {
  forget_failures();
  const int result = SSL_do_handshake(ssl_.get());
  if (result != 1) return setback(result);
  swallowed_ = 0;
  // A server's last step follows the client's Finished, so it is all under the traffic secret, and
  // nothing before it was.
  if (secrets_.are_known()) ticket_records_ = count_records(output_);
  return Progress::made;
}

std::unique_ptr<Engine> OpenSslEngine::successor_of(std::unique_ptr<OpenSslEngine> finished) {
  const SSL* ssl = finished->ssl_.get();
  const int asked = SSL_SESSION_get_max_fragment_length(SSL_get_session(ssl));
  const bool has_short_records =
      asked >= TLSEXT_max_fragment_length_512 && asked <= TLSEXT_max_fragment_length_4096;
  const TrafficSecrets secrets = std::exchange(finished->secrets_, {});
  if (!secrets.are_known() || has_short_records || SSL_has_pending(ssl) == 1) return finished;

  const SSL_CIPHER& suite = *SSL_get_current_cipher(ssl);
  auto records = std::make_unique<RecordEngine>(
      RecordCipher(RecordCipher::Use::open, suite, secrets.client),
      RecordCipher(RecordCipher::Use::seal, suite, secrets.server, finished->ticket_records_),
      finished->info());
  records->feed(std::move(finished->input_));
  return records;
}

/// What a read would find, if that can be told without OpenSSL; otherwise `made`.
Engine::Progress OpenSslEngine::outlook() const noexcept {
  const Progress idle = standstill();
  return idle == Progress::needs_input && swallowed_ + input_.size() != 0 ? Progress::made : idle;
}

Engine::Progress OpenSslEngine::decrypt(MutableBytes into, std::size_t& count) noexcept {
  Progress progress = outlook();
  if (progress == Progress::made) forget_failures();
  for (std::span room(into.data(), into.size()); progress == Progress::made && !room.empty();) {
    std::size_t size = 0;
    if (SSL_read_ex(ssl_.get(), room.data(), room.size(), &size) != 1) return setback(0);
    count += size;
    room = room.subspan(size);
    swallowed_ = room.empty() ? static_cast<std::size_t>(SSL_pending(ssl_.get())) : 0;
    progress = outlook();
    if (progress == Progress::needs_input) free_idle_buffers();
  }
  return progress;
}

Engine::Progress OpenSslEngine::decrypt_all(Buffer& plaintext) {
  Buffer room(std::min(swallowed_, largest_record) + input_.size());
  std::size_t count = 0;
  const Progress progress = decrypt(room, count);
  trim(room, count);
  plaintext = std::move(room);
  return progress;
}

Engine::Progress OpenSslEngine::peek() noexcept {
  if (const Progress known = outlook(); known != Progress::made) return known;
  forget_failures();
  char byte = 0;
  const int result = SSL_peek(ssl_.get(), &byte, 1);
  return result == 1 ? Progress::made : setback(result);
}

/// OpenSSL sends the update before the next data. TLS 1.2 has none.
void OpenSslEngine::replace_worn_key() noexcept {
  if (records_under_key_ < records_per_key_ || SSL_version(ssl_.get()) != TLS1_3_VERSION) return;
  if (SSL_key_update(ssl_.get(), SSL_KEY_UPDATE_NOT_REQUESTED) == 1) records_under_key_ = 0;
}

Engine::Progress OpenSslEngine::encrypt(Bytes plaintext) noexcept {
  if (failure()) return Progress::failed;
  replace_worn_key();
  records_under_key_ += (plaintext.size() + largest_record - 1) / largest_record;
  forget_failures();
  std::size_t size = 0;
  const int result = SSL_write_ex(ssl_.get(), plaintext.data(), plaintext.size(), &size);
  return result == 1 ? Progress::made : setback(result);
}

bool OpenSslEngine::has_said_goodbye() const noexcept {
  return (SSL_get_shutdown(ssl_.get()) & SSL_SENT_SHUTDOWN) != 0;
}

void OpenSslEngine::say_goodbye() noexcept {
  // A second call would wait for the peer's alert, and fail at any data before it.
  if (failure() || has_said_goodbye()) return;
  SSL_shutdown(ssl_.get());
  forget_failures();
}

std::error_code OpenSslEngine::update_keys() noexcept {
  if (failure()) return failure();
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
  return failure();
}

Info OpenSslEngine::info() const {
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
