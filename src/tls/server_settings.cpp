#include "tls/server_settings.hpp"

#include <array>
#include <optional>
#include <ranges>
#include <utility>

#include <netpark/tls/error.hpp>

#include "tls/certificate.hpp"
#include "tls/pem.hpp"
#include "tls/server_name.hpp"

namespace netpark::tls::detail {
namespace {

/// Only a name that the server has acknowledged is kept in a session.
int acknowledge_server_name(SSL* /*ssl*/, int* /*alert*/, void* /*unused*/) noexcept {
  return SSL_TLSEXT_ERR_OK;
}

/// Resuming skips the checks, so it must not outlast the certificate that passed them.
SSL_TICKET_RETURN judge_ticket(SSL* /*ssl*/, SSL_SESSION* session, const unsigned char* /*key*/,
                               std::size_t /*key_size*/, SSL_TICKET_STATUS status,
                               void* /*unused*/) noexcept {
  const bool is_ours = status == SSL_TICKET_SUCCESS || status == SSL_TICKET_SUCCESS_RENEW;
  if (!is_ours) return SSL_TICKET_RETURN_IGNORE_RENEW;
  const X509* certificate = SSL_SESSION_get0_peer(session);
  if (certificate != nullptr && has_expired(*certificate)) return SSL_TICKET_RETURN_IGNORE_RENEW;
  return status == SSL_TICKET_SUCCESS ? SSL_TICKET_RETURN_USE : SSL_TICKET_RETURN_USE_RENEW;
}

}  // namespace

Result<void> ServerSettings::load(const Options& options) {
  Result<void> loaded = set_protocols(options.min_version, options.max_version, options.alpn);
  if (loaded && options.identities.empty()) loaded = add_identity({});  // To say what is missing.
  for (const Identity& identity : options.identities) {
    if (loaded) loaded = add_identity(identity);
  }
  if (loaded && !options.client_roots.empty()) loaded = ask_for_client_certificates(options);
  if (!loaded) return loaded;

  // A client that puts ChaCha first has no AES instructions.
  SSL_CTX_set_options(context(), SSL_OP_CIPHER_SERVER_PREFERENCE | SSL_OP_PRIORITIZE_CHACHA);
  SSL_CTX_set_session_cache_mode(context(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context(), options.resumption ? 1 : 0);
  if (!options.resumption) SSL_CTX_set_options(context(), SSL_OP_NO_TICKET);
  SSL_CTX_set_tlsext_servername_callback(context(), acknowledge_server_name);
  if (options.fast_records) SSL_CTX_set_keylog_callback(context(), TrafficSecrets::collect);
  SSL_CTX_set_cert_cb(context(), choose_certificate, this);
  if (!protocols().empty()) SSL_CTX_set_alpn_select_cb(context(), choose_protocol, this);
  return {};
}

Result<void> ServerSettings::add_identity(const Identity& identity) {
  Result<Credentials> loaded = Credentials::load(identity, *context());
  if (!loaded) return std::unexpected(loaded.error());
  const std::size_t position = identities_.size();
  identities_.push_back(std::move(*loaded));

  const std::vector names = alternative_names(identities_.back().certificate(), GEN_DNS);
  for (const std::string& name : names) {
    const std::string wildcard = name.starts_with("*.") ? "*." : "";
    if (const auto host = ServerName::parse(name.substr(wildcard.size()))) {
      by_name_[wildcard + host->text].push_back(position);
    }
  }
  // The first may have a twin with another type of key.
  if (names == alternative_names(identities_.front().certificate(), GEN_DNS)) {
    by_default_.push_back(position);
  }
  return {};
}

Result<void> ServerSettings::ask_for_client_certificates(const Options& options) {
  const auto roots = trust(options.client_roots);
  if (!roots) return std::unexpected(roots.error());
  // Their names help a client choose, but many would not fit in the request.
  constexpr std::size_t most_names = 64;
  if (roots->size() <= most_names) {
    for (const Owned<X509>& root : *roots)
      require(SSL_CTX_add_client_CA(context(), root.get()) == 1);
  }
  const int if_none = options.client_certificate_optional ? 0 : SSL_VERIFY_FAIL_IF_NO_PEER_CERT;
  SSL_CTX_set_verify(context(), SSL_VERIFY_PEER | if_none, nullptr);
  // OpenSSL resumes verified sessions only under a label. Any will do, since no other settings have
  // the key to our tickets.
  constexpr std::array<unsigned char, 1> label{};
  SSL_CTX_set_session_id_context(context(), label.data(), label.size());
  SSL_CTX_set_session_ticket_cb(context(), nullptr, judge_ticket, nullptr);
  return {};
}

Owned<SSL> ServerSettings::start(TrafficSecrets& secrets) const {
  Owned<SSL> ssl = own(SSL_new(context()));
  SSL_set_accept_state(ssl.get());
  require(SSL_set_app_data(ssl.get(), &secrets) == 1);
  return ssl;
}

std::span<const std::size_t> ServerSettings::identities_for(const char* server_name) const {
  const auto name = server_name != nullptr ? ServerName::parse(server_name) : std::nullopt;
  if (!name) return by_default_;
  auto found = by_name_.find(name->text);
  if (found == by_name_.end() && name->text.contains('.')) {
    found = by_name_.find('*' + name->text.substr(name->text.find('.')));
  }
  return found != by_name_.end() ? found->second : by_default_;
}

int ServerSettings::choose_certificate(SSL* ssl, void* self) noexcept {
  const auto& settings = *static_cast<const ServerSettings*>(self);
  try {
    const auto chosen = settings.identities_for(SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name));
    // OpenSSL keeps the last of each type of key, and takes the type that suits the client.
    for (const std::size_t position : chosen | std::views::reverse) {
      if (!settings.identities_[position].give_to(*ssl)) return 0;
    }
    return 1;
  } catch (const std::bad_alloc&) {
    return 0;
  }
}

int ServerSettings::choose_protocol(SSL* /*ssl*/, const unsigned char** chosen,
                                    unsigned char* chosen_size, const unsigned char* offered,
                                    unsigned offered_size, void* self) noexcept {
  const auto& ours = static_cast<const ServerSettings*>(self)->protocols();
  unsigned char* name = nullptr;
  const int outcome = SSL_select_next_proto(
      &name, chosen_size, ours.data(), static_cast<unsigned>(ours.size()), offered, offered_size);
  *chosen = name;
  return outcome == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
}

}  // namespace netpark::tls::detail
