// Both ends of each connection are in this process. The files are those of peers/go/certificates.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include <netpark/tls.hpp>

#include "ends.hpp"
#include "micro.hpp"

namespace micro::secure {
namespace {

using Session = np::Task<> (*)(np::Conn conn, const Run& run);

std::string file_of(const Run& run, const std::string& which) {
  return run.text("certificates") + '/' + run.text("key") + '-' + which + ".pem";
}

np::tls::ServerContext server_context(const Run& run, std::size_t names) {
  np::tls::ServerOptions options;
  for (std::size_t number = 0; number < names; ++number) {
    options.identities.push_back({.certificate = file_of(run, std::to_string(number))});
  }
  return must(np::tls::ServerContext::create(std::move(options)));
}

np::tls::ClientContext client_context(const Run& run) {
  np::tls::ClientOptions options{.roots = file_of(run, "root")};
  if (run.text("version") == "1.2") options.max_version = np::tls::Version::tls_1_2;
  if (run.number("resume") == 0) options.session_cache_size = 0;
  return must(np::tls::ClientContext::create(std::move(options)));
}

np::Task<> attend(np::Conn tcp, np::tls::ServerContext context, Session session, const Run& run) {
  if (auto conn = co_await np::tls::accept(std::move(tcp), std::move(context))) {
    co_await session(std::move(*conn), run);
  }
}

np::Task<> accept_all(np::Listener listener, np::tls::ServerContext context, Session session,
                      const Run& run) {
  while (auto tcp = co_await listener.accept()) np::go(attend(*tcp, context, session, run));
}

np::Address serve(const Run& run, Session session) {
  const np::Listener listener = listen_locally();
  np::go(accept_all(listener, server_context(run, run.number("names")), session, run));
  return listener.address();
}

np::Task<np::Conn> dial(np::Address address, np::tls::ClientContext context, std::size_t host = 0) {
  np::Conn tcp = must(co_await np::dial(address));
  std::string name = "host-" + std::to_string(host) + ".test";
  co_return must(co_await np::tls::connect(std::move(tcp), std::move(name), std::move(context)));
}

np::Task<> greet(np::Conn conn, const Run& /*run*/) { must(co_await conn.write("!")); }

np::Task<np::Conn> greeted(np::Task<np::Conn> dialling) {
  np::Conn conn = co_await std::move(dialling);
  require(must(co_await conn.read()).view() == "!", "the greeting arrives");
  co_return conn;
}

/// Connects, reads a byte and closes, with each of the server's names in turn.
np::Task<> handshake(Run& run) {
  const np::Address address = serve(run, greet);
  const np::tls::ClientContext context = client_context(run);
  co_await greeted(dial(address, context));
  const std::size_t names = run.number("names");
  run.start_clock();
  np::Conn conn;
  for (std::size_t done = 0; std::cmp_less(done, run.count); ++done) {
    conn.close();
    conn = co_await greeted(dial(address, context, done % names));
  }
  const auto info = np::tls::info(conn);
  require(info && info->resumed == (run.number("resume") == 1), "it resumes as asked");
}

/// The same, with a new context for each, which trusts the system's roots.
np::Task<> fresh_context(Run& run) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread reads the environment.
  require(setenv("SSL_CERT_FILE", run.text("roots").c_str(), 1) == 0, "the roots are named");
  const np::Address address = serve(run, greet);
  co_await greeted(dial(address, must(np::tls::ClientContext::create())));
  run.start_clock();
  for (std::int64_t done = 0; done < run.count; ++done) {
    co_await greeted(dial(address, must(np::tls::ClientContext::create())));
  }
}

np::Task<> echo_whole_messages(np::Conn conn, const Run& run) {
  std::string message(run.number("size"), '\0');
  while (co_await conn.read_exact(message) && co_await conn.write(message)) {
  }
}

np::Task<> echo(Run& run) {
  const np::Conn conn = co_await dial(serve(run, echo_whole_messages), client_context(run));
  const std::string sent(run.number("size"), 'x');
  std::string received(sent.size(), '\0');
  run.start_clock();
  for (std::int64_t done = 0; done < run.count; ++done) {
    must(co_await conn.write(sent));
    must(co_await conn.read_exact(received));
    require(received == sent, "the echo is what was sent");
  }
}

np::Task<> send_files(np::Conn conn, const Run& run) {
  const np::File file = must(np::File::open(run.text("file")));
  for (std::int64_t done = 0; done < run.count; ++done) must(co_await np::send_file(conn, file));
}

np::Task<> download(Run& run) {
  const std::uint64_t size = must(np::File::open(run.text("file"))).size();
  const np::Conn conn = co_await dial(serve(run, send_files), client_context(run));
  run.start_clock();
  const std::uint64_t received = co_await count_bytes(conn);
  require(received == size * static_cast<std::uint64_t>(run.count), "every byte arrives");
}

np::Task<> load_identities(Run& run) {
  const np::tls::ServerContext context = server_context(run, static_cast<std::size_t>(run.count));
  run.stop_clock();
  co_return;
}

np::Task<> greet_and_wait(np::Conn conn, const Run& run) {
  co_await greet(conn, run);
  (void)co_await conn.read();
}

np::Task<> hold(Run& run) {
  const np::Address address = serve(run, greet_and_wait);
  const np::tls::ClientContext context = client_context(run);
  run.start_clock();
  std::vector<np::Conn> held(static_cast<std::size_t>(run.count));
  for (np::Conn& conn : held) conn = co_await greeted(dial(address, context));
  run.stop_clock();
}

const Registration registration{
    {"tls-handshake", handshake}, {"tls-fresh-context", fresh_context}, {"tls-echo", echo},
    {"tls-file", download},       {"tls-identities", load_identities},  {"tls-hold", hold},
};

}  // namespace
}  // namespace micro::secure
