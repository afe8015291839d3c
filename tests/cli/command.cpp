#include "command.hpp"

#include <algorithm>
#include <future>
#include <sstream>
#include <utility>

namespace netpark::cli::test {

Command::Command(std::vector<std::string> arguments, Errors errors) {
#ifdef NETPARK_COMMAND
  arguments.insert(arguments.begin(), NETPARK_COMMAND);
#endif
  start(std::move(arguments), errors);
}

std::string Command::read_through(Stream stream, std::string_view end) {
  std::string text;
  // Byte by byte, so as to take nothing past `end`.
  for (char byte = 0; (end.empty() || !text.ends_with(end)) && read_byte(stream, byte);) {
    if (byte == '\n' && text.ends_with('\r')) text.pop_back();
    text += byte;
  }
  return text;
}

std::string Command::read_output_line() {
  std::string line = read_through(Stream::output, "\n");
  if (line.ends_with('\n')) line.pop_back();
  return line;
}

bool Command::wait_for_error_text(std::string_view text) {
  return read_through(Stream::errors, text).ends_with(text);
}

Outcome Command::finish() {
  // Both at once, or a long report in one pipe would block the child while we wait on the other.
  auto errors = std::async(std::launch::async, [this] { return read_through(Stream::errors, ""); });
  std::string output = read_through(Stream::output, "");
  return {.status = wait_for_status(), .output = std::move(output), .errors = errors.get()};
}

testing::AssertionResult failed_naming(const Outcome& outcome, std::string_view cause) {
  const bool failed = outcome.status == 1 || outcome.status == 2;
  const bool one_line = outcome.output.empty() && std::ranges::count(outcome.errors, '\n') == 1;
  if (failed && one_line && outcome.errors.contains(cause)) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "expected one line with '" << cause << "', but the status was " << outcome.status
         << "\noutput: " << outcome.output << "\nerrors: " << outcome.errors;
}

EchoServer::EchoServer(const std::string& workers, const std::string& framing)
    : command({"echo", "--listen", "127.0.0.1:0", "--workers", workers, "--framing", framing}),
      banner(command.read_output_line()) {
  std::istringstream words(banner);
  while (words >> address && !address.starts_with("127.0.0.1:")) {
  }
}

}  // namespace netpark::cli::test
