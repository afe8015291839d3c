find_package(Boost 1.74 CONFIG QUIET COMPONENTS context)
if(NOT Boost_FOUND)
  message(NOTICE "Leaving out netpark::fiber, which needs Boost.Context 1.74 or later "
    "(libboost-context-dev on Debian or Ubuntu).")
  return()
endif()

add_library(fiber
  conn_stream.cpp
  context.cpp
  stack_memory_linux.cpp
  stack_pool.cpp)

netpark_public_library(fiber)
set_target_properties(fiber PROPERTIES OUTPUT_NAME netpark-fiber)
target_include_directories(fiber PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(fiber PUBLIC netpark::netpark PRIVATE Boost::context)
# Without it, a function with a large frame can step over the guard and into another fiber's stack.
target_compile_options(fiber PUBLIC -fstack-clash-protection)
