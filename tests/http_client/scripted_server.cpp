#include "http_client/scripted_server.hpp"

#include <stdexcept>
#include <utility>

#include <netpark/sync/select.hpp>

namespace netpark::test {
namespace {

template <class Operation>
auto in_time(Operation operation) {
  return wait(with_timeout(testing_runtime::patience, std::move(operation)));
}

}  // namespace

std::string Peer::read_head() const {
  return std::string(must(in_time(conn.read_until("\r\n\r\n"))).view());
}

std::string Peer::read(std::size_t size) const {
  return std::string(must(in_time(conn.read_exact(size))).view());
}

void Peer::write(std::string_view bytes) const { must(in_time(conn.write(bytes))); }

std::string Peer::answer(std::string_view response) const {
  std::string head = read_head();
  write(response);
  return head;
}

std::size_t Peer::await_end() const {
  for (std::size_t count = 0;;) {
    const Result<Buffer> bytes = in_time(conn.read());
    if (!bytes && bytes.error() == Errc::timeout) throw std::runtime_error("the client stayed");
    if (!bytes) return count;
    count += bytes->size();
  }
}

void Peer::cut() const { must(socket.close_write()); }

ScriptedServer::ScriptedServer(std::optional<tls::ServerContext> context)
    : listener_(must(listen("127.0.0.1:0", {.socket = fixed_buffers}))),
      context_(std::move(context)) {}

std::string ScriptedServer::url(std::string_view target) const {
  return ((context_ ? "https://" : "http://") + authority()).append(target);
}

std::string ScriptedServer::ws_url(std::string_view target) const {
  return url(target).replace(0, 4, "ws");
}

Peer ScriptedServer::accept() const {
  const Conn socket = must(in_time(listener_.accept()));
  return {context_ ? must(wait(tls::accept(socket, *context_))) : socket, socket};
}

bool ScriptedServer::has_caller() const { return wait(try_select(listener_.accept())).has_value(); }

Task<Result<std::string>> whole(Task<Result<http::ClientResponse>> call) {
  Result<http::ClientResponse> response = co_await std::move(call);
  if (!response) co_return std::unexpected(response.error());
  const Result<Buffer> body = co_await response->read_body();
  if (!body) co_return std::unexpected(body.error());
  co_return (std::to_string(response->status()) + ' ').append(body->view());
}

std::string text_of(Job<Result<std::string>>& job) {
  const Result<std::string> text = wait(job);
  return text ? *text : text.error().message();
}

Peer ScriptedTest::warm_up(const ScriptedServer& at) {
  auto call = start({.url = at.url()});
  Peer peer = at.accept();
  peer.answer(hello);
  EXPECT_EQ(text_of(call), "200 hello");
  return peer;
}

}  // namespace netpark::test
