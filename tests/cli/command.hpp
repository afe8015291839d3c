#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "descriptor.hpp"

namespace netpark::cli::test {

struct Outcome {
  int status;  // The exit status, or 128 plus the signal that ended the process.
  std::string output;
  std::string errors;
};

/// The real `netpark` program as a child process. It does not outlive this object, nor the test.
class Command {
 public:
  enum class Errors : std::uint8_t { to_pipe, to_terminal };

  explicit Command(std::vector<std::string> arguments, Errors errors = Errors::to_pipe);
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  Command(Command&&) = delete;
  Command& operator=(Command&&) = delete;
  ~Command();

  /// Waits for one line, and gives it without its line break.
  std::string read_output_line();

  /// Waits until standard error has shown `text`. False if it ends first.
  bool wait_for_error_text(std::string_view text);

  /// Waits until the process stops itself. False if it ends instead.
  [[nodiscard]] bool wait_until_stopped() const;

  void send_signal(int number) const;

  /// Waits for the end, and gives whatever has not been read.
  Outcome finish();

 private:
  pid_t pid_ = 0;
  Descriptor output_;
  Descriptor errors_;
};

inline Outcome run_command(std::vector<std::string> arguments) {
  return Command(std::move(arguments)).finish();
}

/// Whether the command failed, printing nothing but one line of errors that contains `cause`.
testing::AssertionResult failed_naming(const Outcome& outcome, std::string_view cause);

/// `netpark echo` on a port that it chose.
struct EchoServer {
  explicit EchoServer(const std::string& workers = "2");

  Command command;
  std::string banner;
  std::string address;
};

}  // namespace netpark::cli::test
