# Cross-compiles for FreeBSD on x86-64.
set(CMAKE_SYSTEM_NAME FreeBSD)
set(CMAKE_SYSTEM_PROCESSOR amd64)
set(NETPARK_ZIG_TARGET x86_64-freebsd.14.0)
include("${CMAKE_CURRENT_LIST_DIR}/zig.cmake")
