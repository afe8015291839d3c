#include <bit>
#include <csignal>
#include <cstddef>
#include <stdexcept>
#include <utility>

#include "command.hpp"
#include "sys/windows.hpp"

namespace netpark::cli::test {
namespace {

using sys::KernelObject;

void require_success(BOOL succeeded, const char* call) {
  if (succeeded == FALSE) sys::throw_last_error(call);
}

struct Ends {
  KernelObject ours;
  KernelObject childs;
};

Ends open_pipe() {
  HANDLE reader = nullptr;
  HANDLE writer = nullptr;
  require_success(::CreatePipe(&reader, &writer, nullptr, 0), "CreatePipe");
  Ends ends{KernelObject(reader), KernelObject(writer)};
  require_success(::SetHandleInformation(writer, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT),
                  "inherit");
  return ends;
}

/// Its processes end when it is closed, even by a test that crashes.
KernelObject open_job() {
  KernelObject job = sys::own_or_throw(::CreateJobObjectW(nullptr, nullptr), "CreateJobObject");
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  require_success(::SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits,
                                            sizeof(limits)),
                  "SetInformationJobObject");
  return job;
}

/// No test's word has a quotation mark, or ends in a backslash.
std::string joined(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += '"' + word + "\" ";
  return line;
}

DWORD console_event_for(int signal) {
  if (signal == SIGINT) return CTRL_C_EVENT;
  return signal == SIGBREAK ? CTRL_BREAK_EVENT : CTRL_CLOSE_EVENT;
}

}  // namespace

struct Command::Process {
  KernelObject job = open_job();
  KernelObject handle;
  KernelObject output;
  KernelObject errors;
};

void Command::Kill::operator()(Process* process) const noexcept {
  if (process->handle) {
    ::TerminateProcess(process->handle.get(), 1);
    ::WaitForSingleObject(process->handle.get(), INFINITE);
  }
  delete process;
}

void Command::start(std::vector<std::string> words, Errors errors) {
  if (errors == Errors::to_terminal) throw std::logic_error("the tests have no terminal here");
  process_.reset(new Process);
  Ends output_ends = open_pipe();
  Ends error_ends = open_pipe();
  STARTUPINFOA startup{.cb = sizeof(STARTUPINFOA),
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdOutput = output_ends.childs.get(),
                       .hStdError = error_ends.childs.get()};
  PROCESS_INFORMATION started{};
  ::SetConsoleCtrlHandler(nullptr, FALSE);  // If Ctrl+C is ignored here, the child inherits that.
  require_success(::CreateProcessA(nullptr, joined(words).data(), nullptr, nullptr, TRUE, 0,
                                   nullptr, nullptr, &startup, &started),
                  "CreateProcess");
  ::CloseHandle(started.hThread);
  process_->handle.reset(started.hProcess);
  ::AssignProcessToJobObject(process_->job.get(), started.hProcess);  // It may have ended already.
  process_->output = std::move(output_ends.ours);
  process_->errors = std::move(error_ends.ours);
}

bool Command::read_byte(Stream stream, char& byte) {
  const KernelObject& source = stream == Stream::output ? process_->output : process_->errors;
  DWORD count = 0;
  return ::ReadFile(source.get(), &byte, 1, &count, nullptr) != FALSE && count == 1;
}

// A console delivers an event by starting a thread at CtrlRoutine, and so does this. Generating a
// real event would need a console, and would reach every other process on it.
void Command::send_signal(int number) const {
  auto* start = sys::find_function<DWORD WINAPI(void*)>(L"kernelbase.dll", "CtrlRoutine");
  auto* event = std::bit_cast<void*>(std::uintptr_t{console_event_for(number)});
  sys::own_or_throw(
      ::CreateRemoteThread(process_->handle.get(), nullptr, 0, start, event, 0, nullptr),
      "CreateRemoteThread");
}

int Command::wait_for_status() {
  ::WaitForSingleObject(process_->handle.get(), INFINITE);
  DWORD status = 0;
  require_success(::GetExitCodeProcess(process_->handle.get(), &status), "GetExitCodeProcess");
  return static_cast<int>(status);
}

}  // namespace netpark::cli::test
