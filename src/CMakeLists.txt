netpark_find_sources(sources
  base/*.cpp sys/*.cpp poll/*.cpp runtime/*.cpp sync/*.cpp io/*.cpp net/*.cpp)
add_library(netpark ${sources})

netpark_public_library(netpark)
netpark_unify_by_folder(netpark)
target_include_directories(netpark PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(netpark PUBLIC Threads::Threads)
if(LINUX)
  target_link_libraries(netpark PRIVATE Liburing::Liburing)
elseif(APPLE)
  # macOS declares IPv6's packet information only on request.
  target_compile_definitions(netpark PRIVATE __APPLE_USE_RFC_3542)
elseif(WIN32)
  target_link_libraries(netpark PRIVATE ws2_32 iphlpapi)
endif()

# This file sees every type that tools/gdb/netpark.py reads, so it describes them in every build.
set_property(SOURCE runtime/scheduler.cpp PROPERTY COMPILE_OPTIONS
  -g2 $<IF:$<CXX_COMPILER_ID:GNU>,-femit-class-debug-always,-fstandalone-debug>)

include("${PROJECT_SOURCE_DIR}/cmake/kqueue.cmake")
