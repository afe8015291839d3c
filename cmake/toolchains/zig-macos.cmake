# Cross-compiles for macOS on Apple silicon.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(NETPARK_ZIG_TARGET aarch64-macos.14.0)
include("${CMAKE_CURRENT_LIST_DIR}/zig.cmake")
