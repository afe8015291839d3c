#include <cstddef>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <utility>

#include <netpark/netpark.hpp>

#include "commands.hpp"
#include "options.hpp"
#include "signals.hpp"

namespace netpark::cli {
namespace {

struct EchoOptions {
  Address address;
  FrameFormat format;
  RuntimeOptions runtime;
};

Task<> echo(Conn conn) {
  while (auto chunk = co_await conn.read()) {
    if (!co_await conn.write(*chunk)) break;
  }
}

Task<> echo_frames(Conn conn, const Framing& framing) {
  while (auto frame = co_await conn.read_frame(framing)) {
    if (!co_await conn.write_frame(framing, std::move(*frame))) break;
  }
}

Task<Result<void>> serve(Listener listener, const Framing* framing) {
  std::cout << "listening on " << listener.address() << " (" << poller_name() << ")\n"
            << std::flush;
  for (;;) {
    auto conn = co_await listener.accept();
    if (!conn) co_return std::unexpected(conn.error());
    go(framing == nullptr ? echo(*conn) : echo_frames(*conn, *framing));
  }
}

void run_echo(const EchoOptions& options) {
  const auto listener = listen(options.address);
  if (!listener) throw std::runtime_error(listener.error().message());
  const auto served =
      run_until_signalled(serve(*listener, options.format.framing()), options.runtime);
  if (!served && served.error() != Errc::cancelled) {
    throw std::runtime_error(served.error().message());
  }
}

}  // namespace

void add_echo_command(CLI::App& app) {
  const auto options = std::make_shared<EchoOptions>();
  CLI::App& command = *app.add_subcommand("echo", "Send every byte back to its sender");
  add_bound(command, "--listen", bind_address(options->address),
            "Where to listen; port 0 picks a free one")
      ->required();
  add_framing(command, options->format);
  add_runtime_options(command, options->runtime);
  command.callback([options] { run_echo(*options); });
}

}  // namespace netpark::cli
