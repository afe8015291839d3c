#pragma once

#include <string>

#include "cli/command.hpp"
#include "cli/scripted_server.hpp"

namespace netpark::test {

inline std::string path_of_example(const std::string& name) {
  return NETPARK_EXAMPLES_DIR "/example-" + name;
}

/// An example, on a port that it chose.
struct RunningExample {
  explicit RunningExample(const std::string& name)
      : command({path_of_example(name), "127.0.0.1:0"}), address(command.read_output_line()) {}

  [[nodiscard]] cli::test::Socket connect() const {
    return cli::test::Socket::connected_to(address);
  }

  cli::test::Outcome stop(int signal) {
    command.send_signal(signal);
    return command.finish();
  }

  cli::test::Command command;
  std::string address;
};

}  // namespace netpark::test
