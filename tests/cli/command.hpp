#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace netpark::cli::test {

struct Outcome {
  int status;  // The exit status, or 128 plus the signal that ended the process.
  std::string output;
  std::string errors;
};

/// A child process, which does not outlive this object. It is the program that the build names in
/// NETPARK_COMMAND, or else the first argument.
class Command {
 public:
  enum class Errors : std::uint8_t { to_pipe, to_terminal };

  explicit Command(std::vector<std::string> arguments, Errors errors = Errors::to_pipe);
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  Command(Command&&) = delete;
  Command& operator=(Command&&) = delete;
  ~Command() = default;

  /// Waits for one line, and gives it without its line break.
  std::string read_output_line();

  /// Waits until standard error has shown `text`. False if it ends first.
  bool wait_for_error_text(std::string_view text);

  /// Waits until the process stops itself. False if it ends instead. Not on Windows.
  [[nodiscard]] bool wait_until_stopped() const;

  /// On Windows, SIGINT and SIGTERM are the console's events.
  void send_signal(int number) const;

  /// Waits for the end, and gives whatever has not been read.
  Outcome finish();

 private:
  enum class Stream : std::uint8_t { output, errors };
  /// What the system knows it by.
  struct Process;
  struct Kill {
    void operator()(Process* process) const noexcept;
  };

  /// An empty `end` reads everything.
  std::string read_through(Stream stream, std::string_view end);

  // Each system has its own.
  void start(std::vector<std::string> words, Errors errors);
  /// False at the end.
  bool read_byte(Stream stream, char& byte);
  int wait_for_status();

  std::unique_ptr<Process, Kill> process_;
};

inline Outcome run_command(std::vector<std::string> arguments) {
  return Command(std::move(arguments)).finish();
}

/// Whether the command failed, printing nothing but one line of errors that contains `cause`.
testing::AssertionResult failed_naming(const Outcome& outcome, std::string_view cause);

/// `netpark echo` on a port that it chose.
struct EchoServer {
  explicit EchoServer(const std::string& workers = "2", const std::string& framing = "raw");

  Command command;
  std::string banner;
  std::string address;
};

}  // namespace netpark::cli::test
