#include <netpark/fiber.hpp>

#include "http_client/scripted_server.hpp"

namespace netpark::test {
namespace {

using OnAFiber = ScriptedTest;

TEST_F(OnAFiber, ACallIsPlainCode) {
  auto call = runtime.go(fiber([this] {
    http::ClientResponse response = must(wait(client.get(server.url())));
    return text_of(wait(response.read_body()));
  }));
  server.accept().answer(hello);
  EXPECT_EQ(wait(call), "hello");
}

}  // namespace
}  // namespace netpark::test
