#pragma once

#include <string>

#include <netpark/net/listener.hpp>

#include "cli/command.hpp"
#include "support/scratch_folder.hpp"
#include "tls/tls_fixture.hpp"

namespace netpark::test {

/// For tests against another implementation, which is a child process on the loopback interface.
class Interop : public TlsTest {
 protected:
  using Command = cli::test::Command;

  Result<Conn> accept_one(const tls::ServerContext& server) {
    return runtime.await(tls::accept(must(runtime.await(listener.accept())), server));
  }

  ScratchFolder folder;
  const std::string root_file = folder.put("root.pem", test_root().certificate);
  const std::string leaf_file = folder.put("leaf.pem", test_leaf().certificate + test_leaf().key);
  const Listener listener = must(listen("127.0.0.1:0"));
};

}  // namespace netpark::test
