#include <algorithm>
#include <exception>
#include <iostream>
#include <new>
#include <string>

#include <CLI/CLI.hpp>
#include <netpark/version.hpp>

#include "commands.hpp"

namespace {

constexpr int failure_status = 1;
constexpr int usage_status = 2;

int fail(std::string message, int status) {
  std::ranges::replace(message, '\n', ' ');  // It may quote an argument that has line breaks.
  std::cerr << "netpark: " << message << '\n';
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Servers and a load generator, built on the netpark library.", "netpark");
  try {
    app.set_version_flag("--version", "netpark " + std::string(netpark::version));
    if constexpr (netpark::cli::has_gateway) {
      netpark::cli::add_gateway_command(app);
      netpark::cli::add_token_command(app);
      netpark::cli::add_doctor_command(app);
    }
    netpark::cli::add_echo_command(app);
    netpark::cli::add_load_command(app);
    // At most one. Requiring one here would hide the name of a misspelt subcommand.
    app.require_subcommand(0, 1);
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) throw CLI::RequiredError("A subcommand (see --help)");
    return 0;
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    return fail(error.what(), usage_status);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", failure_status);
  } catch (const std::exception& error) {
    return fail(error.what(), failure_status);
  }
}
