#pragma once

// The system's socket headers, for the files that are the same on every system but for those.

#ifdef _WIN32
#include "sys/windows.hpp"

// This needs the types that the above brings.
#include <afunix.h>
#else
#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "sys/posix.hpp"
#endif
