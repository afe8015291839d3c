#include <windows.h>

#include <csignal>

#include "platform.hpp"

namespace netpark::cli {

const int dump_signal = SIGBREAK;

std::vector<std::string_view> runtime_pollers() { return {"iocp"}; }

bool errors_go_to_a_terminal() {
  HANDLE errors = ::GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return ::GetConsoleMode(errors, &mode) != FALSE &&
         ::SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != FALSE;
}

}  // namespace netpark::cli
