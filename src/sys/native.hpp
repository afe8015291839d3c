#pragma once

// The system's socket headers, for the files that are the same on every system but for those.

#ifdef _WIN32
#include "sys/windows.hpp"
#else
#include "sys/posix.hpp"
#endif
