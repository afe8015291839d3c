#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "command.hpp"
#include "sys/posix.hpp"

namespace netpark::cli::test {
namespace {

struct Ends {
  sys::OwnedHandle ours;
  sys::OwnedHandle childs;
};

int checked(int result, const char* call) {
  if (result < 0) sys::throw_last_error(call);
  return result;
}

sys::OwnedHandle own_until_exec(int number, const char* call) {
  ::fcntl(checked(number, call), F_SETFD, FD_CLOEXEC);
  return sys::OwnedHandle(sys::Handle{number});
}

Ends open_pipe() {
  std::array ends = {-1, -1};
  checked(::pipe(ends.data()), "pipe");
  return {.ours = own_until_exec(ends[0], "pipe"), .childs = own_until_exec(ends[1], "pipe")};
}

Ends open_terminal() {
  sys::OwnedHandle ours = own_until_exec(::posix_openpt(O_RDWR | O_NOCTTY), "posix_openpt");
  const int controller = sys::number_of(ours.get());
  checked(::grantpt(controller), "grantpt");
  checked(::unlockpt(controller), "unlockpt");
  const char* name = ::ptsname(controller);  // NOLINT(concurrency-mt-unsafe)
  return {.ours = std::move(ours),
          .childs = own_until_exec(::open(name, O_RDWR | O_NOCTTY), "open")};
}

}  // namespace

struct Command::Process {
  pid_t id = 0;  // 0 once it has been waited for.
  sys::OwnedHandle output;
  sys::OwnedHandle errors;
};

void Command::Kill::operator()(Process* process) const noexcept {
  if (process->id != 0) {
    ::kill(process->id, SIGKILL);
    ::waitpid(process->id, nullptr, 0);
  }
  delete process;
}

void Command::start(std::vector<std::string> words, Errors errors) {
  std::vector<char*> list(words.size() + 1);
  std::ranges::transform(words, list.begin(), [](std::string& word) { return word.data(); });
  Ends output_ends = open_pipe();
  Ends error_ends = errors == Errors::to_terminal ? open_terminal() : open_pipe();

  const pid_t id = checked(::fork(), "fork");
  if (id == 0) {
#ifdef __linux__
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // A test that crashes leaves no server behind.
#endif
    ::dup2(sys::number_of(output_ends.childs.get()), STDOUT_FILENO);
    ::dup2(sys::number_of(error_ends.childs.get()), STDERR_FILENO);
    ::execv(list[0], list.data());
    ::_exit(127);
  }
  process_.reset(new Process{id, std::move(output_ends.ours), std::move(error_ends.ours)});
}

bool Command::read_byte(Stream stream, char& byte) {
  const sys::OwnedHandle& source = stream == Stream::output ? process_->output : process_->errors;
  return ::read(sys::number_of(source.get()), &byte, 1) == 1;
}

bool Command::wait_until_stopped() const {
  siginfo_t change{};
  checked(::waitid(P_PID, static_cast<id_t>(process_->id), &change, WSTOPPED | WEXITED | WNOWAIT),
          "wait");
  return change.si_code == CLD_STOPPED;
}

void Command::send_signal(int number) const {
  ASSERT_NE(process_->id, 0) << "the command has finished";
  checked(::kill(process_->id, number), "kill");
}

int Command::wait_for_status() {
  int status = 0;
  checked(::waitpid(std::exchange(process_->id, 0), &status, 0), "wait");
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace netpark::cli::test
