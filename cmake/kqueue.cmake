# Builds the kqueue poller on Linux, over libkqueue, so that it can be run without a BSD.

option(NETPARK_KQUEUE "On Linux, also build the kqueue poller, over an installed libkqueue" OFF)
if(NOT NETPARK_KQUEUE OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

find_path(NETPARK_KQUEUE_INCLUDE_DIR sys/event.h PATH_SUFFIXES kqueue)
find_library(NETPARK_KQUEUE_LIBRARY kqueue)
if(NOT NETPARK_KQUEUE_INCLUDE_DIR OR NOT NETPARK_KQUEUE_LIBRARY)
  message(FATAL_ERROR "NETPARK_KQUEUE needs libkqueue. Install it, and if that is not in a "
    "usual place, name its prefix in CMAKE_PREFIX_PATH.")
endif()

set(NETPARK_OPTIONAL_POLLERS kqueue PARENT_SCOPE)
target_sources(netpark PRIVATE "${PROJECT_SOURCE_DIR}/src/poll/kqueue_bsd.cpp")
target_link_libraries(netpark PRIVATE "${NETPARK_KQUEUE_LIBRARY}")
set_property(SOURCE "${PROJECT_SOURCE_DIR}/src/poll/kqueue_bsd.cpp"
  PROPERTY COMPILE_OPTIONS -isystem "${NETPARK_KQUEUE_INCLUDE_DIR}")
set_property(SOURCE "${PROJECT_SOURCE_DIR}/src/poll/back_ends_linux.cpp"
  PROPERTY COMPILE_DEFINITIONS NETPARK_KQUEUE)
