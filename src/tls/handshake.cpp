#include <netpark/tls/handshake.hpp>

#include <memory>
#include <optional>
#include <utility>

#include <netpark/runtime/cancellation.hpp>

#include "tls/client_settings.hpp"
#include "tls/context.hpp"
#include "tls/openssl_engine.hpp"
#include "tls/server_settings.hpp"
#include "tls/tls_stream.hpp"

namespace netpark::tls {
namespace {

using detail::ContextAccess;
using detail::OpenSslEngine;
using Progress = detail::Engine::Progress;

std::unexpected<Error> failure(std::error_code cause, const Conn& conn) {
  if (cause == netpark::Errc::eof) cause = make_error_code(Errc::handshake_abandoned);
  return std::unexpected(Error(cause, "TLS handshake with", conn.remote_address()));
}

/// What it sent before that can still be read: its data, or an alert that says why.
bool peer_has_gone(const Error& error) noexcept {
  return error == std::errc::broken_pipe || error == std::errc::connection_reset;
}

Task<Result<void>> shake_hands(const Conn& conn, OpenSslEngine& engine) {
  for (;;) {
    const Progress progress = engine.handshake();
    // It need not wait, since there are only a few flights.
    const Result<void> queued = conn.try_write(engine.take_output(), SIZE_MAX);
    if (progress == Progress::failed) co_return failure(engine.failure(), conn);
    if (progress == Progress::ended) co_return failure(netpark::Errc::eof, conn);
    if (!queued && !peer_has_gone(queued.error())) co_return failure(queued.error().code(), conn);
    if (progress == Progress::made) co_return {};

    Result<Buffer> input = co_await conn.read();
    if (!input) co_return failure(input.error().code(), conn);
    engine.feed(std::move(*input));
  }
}

Conn secure(Conn conn, std::unique_ptr<OpenSslEngine> engine) {
  return Conn(netpark::detail::EndpointHandle(
      new detail::TlsStream(std::move(conn), OpenSslEngine::successor_of(std::move(engine)))));
}

Task<Result<Conn>> dial_and_connect(std::string address, ClientContext context,
                                    DialOptions options) {
  Result<Conn> conn = co_await netpark::dial(address, options);
  if (!conn) co_return conn;
  std::string host = address.substr(0, address.rfind(':'));
  if (host.empty()) host = "localhost";
  co_return co_await connect(std::move(*conn), std::move(host), std::move(context));
}

}  // namespace

Task<Result<Conn>> accept(Conn conn, ServerContext context) {
  const auto settings = ContextAccess::settings_of(context);
  if (!settings) co_return std::unexpected(settings.error());

  auto engine = std::make_unique<OpenSslEngine>(*settings);
  const Result<void> done =
      co_await with_timeout((*settings)->handshake_timeout(), shake_hands(conn, *engine));
  if (!done) co_return std::unexpected(done.error());
  co_return secure(std::move(conn), std::move(engine));
}

Task<Result<Conn>> connect(Conn conn, std::string server_name, ClientContext context) {
  const auto naming_host = [&server_name](const Error& error) {
    return std::unexpected(error.with_host(server_name));
  };
  const std::optional name = detail::ServerName::parse(server_name);
  if (!name)
    co_return naming_host(failure(make_error_code(Errc::invalid_server_name), conn).error());
  const auto settings = co_await ContextAccess::settings_of(std::move(context));
  if (!settings) co_return naming_host(failure(settings.error().code(), conn).error());

  auto engine = std::make_unique<OpenSslEngine>(*settings, *name, conn.remote_address().port());
  const Result<void> done =
      co_await with_timeout((*settings)->handshake_timeout(), shake_hands(conn, *engine));
  if (!done) {
    (*settings)->forget_session(engine->session_key());  // It may be what the server objects to.
    co_return name->is_ip_address ? std::unexpected(done.error()) : naming_host(done.error());
  }
  co_return secure(std::move(conn), std::move(engine));
}

Task<Result<Conn>> dial(std::string_view address, ClientContext context,
                        const DialOptions& options) {
  return dial_and_connect(std::string(address), std::move(context), options);
}

}  // namespace netpark::tls
