# As in Go, the end of a file's name says where it is built: socket_posix.cpp, ring_linux.cpp,
# signals_posix_test.cpp. A name with no such ending is built everywhere.

set(NETPARK_ALL_PLATFORM_TAGS posix linux nonlinux bsd darwin freebsd windows)
if(WIN32)
  set(NETPARK_PLATFORM_TAGS nonlinux windows)
elseif(APPLE)
  set(NETPARK_PLATFORM_TAGS posix nonlinux bsd darwin)
elseif(CMAKE_SYSTEM_NAME STREQUAL "FreeBSD")
  set(NETPARK_PLATFORM_TAGS posix nonlinux bsd freebsd)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(NETPARK_PLATFORM_TAGS posix linux)
else()
  message(FATAL_ERROR "netpark builds for Linux, macOS, FreeBSD and Windows, "
    "and not yet for ${CMAKE_SYSTEM_NAME}.")
endif()

# Sets `result` to the files that match the patterns and are for the target platform.
function(netpark_find_sources result)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(foreign ${NETPARK_ALL_PLATFORM_TAGS})
  list(REMOVE_ITEM foreign ${NETPARK_PLATFORM_TAGS})
  list(JOIN foreign "|" foreign)
  list(FILTER sources EXCLUDE REGEX "_(${foreign})(_test)?\\.[ch]pp$")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()
