#include "command.hpp"

#include <fcntl.h>
#include <pty.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <future>
#include <sstream>
#include <utility>

namespace netpark::cli::test {
namespace {

struct Stream {
  Descriptor ours;
  Descriptor childs;
};

Stream open_pipe() {
  std::array<int, 2> ends{};
  checked(::pipe2(ends.data(), O_CLOEXEC), "pipe");
  return {.ours = Descriptor(ends[0]), .childs = Descriptor(ends[1])};
}

Stream open_terminal() {
  int controller = -1;
  int terminal = -1;
  checked(::openpty(&controller, &terminal, nullptr, nullptr, nullptr), "openpty");
  return {.ours = Descriptor(controller), .childs = Descriptor(terminal)};
}

/// Reads byte by byte, so as to take nothing past `end`. An empty `end` reads everything.
std::string read_through(const Descriptor& source, std::string_view end) {
  std::string text;
  char byte = 0;
  while ((end.empty() || !text.ends_with(end)) && ::read(source.get(), &byte, 1) == 1) text += byte;
  return text;
}

}  // namespace

Command::Command(std::vector<std::string> arguments, Errors errors) {
  arguments.insert(arguments.begin(), NETPARK_COMMAND);
  std::vector<char*> words(arguments.size() + 1);
  std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });
  Stream output_stream = open_pipe();
  Stream error_stream = errors == Errors::to_terminal ? open_terminal() : open_pipe();

  pid_ = checked(::fork(), "fork");
  if (pid_ == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // A test that crashes leaves no server behind.
    ::dup2(output_stream.childs.get(), STDOUT_FILENO);
    ::dup2(error_stream.childs.get(), STDERR_FILENO);
    ::execv(words[0], words.data());
    ::_exit(127);
  }
  output_ = std::move(output_stream.ours);
  errors_ = std::move(error_stream.ours);
}

Command::~Command() {
  if (pid_ == 0) return;
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

std::string Command::read_output_line() {
  std::string line = read_through(output_, "\n");
  if (line.ends_with('\n')) line.pop_back();
  return line;
}

bool Command::wait_for_error_text(std::string_view text) {
  return read_through(errors_, text).ends_with(text);
}

bool Command::wait_until_stopped() const {
  siginfo_t change{};
  checked(::waitid(P_PID, static_cast<id_t>(pid_), &change, WSTOPPED | WEXITED | WNOWAIT), "wait");
  return change.si_code == CLD_STOPPED;
}

void Command::send_signal(int number) const {
  ASSERT_NE(pid_, 0) << "the command has finished";
  checked(::kill(pid_, number), "kill");
}

Outcome Command::finish() {
  // Both at once, or a long report in one pipe would block the child while we wait on the other.
  auto errors = std::async(std::launch::async, [this] { return read_through(errors_, ""); });
  std::string output = read_through(output_, "");
  int status = 0;
  checked(::waitpid(std::exchange(pid_, 0), &status, 0), "wait");
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .output = std::move(output),
          .errors = errors.get()};
}

testing::AssertionResult failed_naming(const Outcome& outcome, std::string_view cause) {
  const bool failed = outcome.status == 1 || outcome.status == 2;
  const bool one_line = outcome.output.empty() && std::ranges::count(outcome.errors, '\n') == 1;
  if (failed && one_line && outcome.errors.contains(cause)) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "expected one line with '" << cause << "', but the status was " << outcome.status
         << "\noutput: " << outcome.output << "\nerrors: " << outcome.errors;
}

EchoServer::EchoServer(const std::string& workers)
    : command({"echo", "--listen", "127.0.0.1:0", "--workers", workers}),
      banner(command.read_output_line()) {
  std::istringstream words(banner);
  while (words >> address && !address.starts_with("127.0.0.1:")) {
  }
}

}  // namespace netpark::cli::test
