find_package(Boost 1.74 CONFIG QUIET COMPONENTS context)
if(NOT Boost_FOUND)
  message(NOTICE "Leaving out netpark::fiber, which needs Boost.Context 1.74 or later "
    "(libboost-context-dev on Debian or Ubuntu).")
  return()
endif()

# Without it, a function with a large frame can step over the guard and into another fiber's stack.
# Apple's compiler probes the stack by itself, and has no such flag.
if(NOT APPLE)
  set(stack_probes -fstack-clash-protection)
endif()

netpark_add_component(fiber
  DESCRIPTION "Fibers for netpark: plain functions that can wait"
  PACKAGE "Boost 1.74 CONFIG COMPONENTS context"
  PC_LIBS -lboost_context
  PC_CFLAGS "${stack_probes}")
target_link_libraries(fiber PRIVATE Boost::context)
target_compile_options(fiber PUBLIC ${stack_probes})
