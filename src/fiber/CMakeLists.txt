set(description "Fibers for netpark: plain functions that can wait")

if(WIN32)  # It has fibers of its own, and its compilers always probe the stack.
  netpark_add_component(fiber DESCRIPTION "${description}")
  return()
endif()

find_package(Boost 1.74 CONFIG QUIET COMPONENTS context)
if(NOT Boost_FOUND)
  netpark_leave_out(netpark::fiber "Boost.Context 1.74 or later" libboost-context-dev)
  return()
endif()

# Without it, a function with a large frame can step over the guard and into another fiber's stack.
# Apple's compiler probes the stack by itself, and has no such flag.
if(NOT APPLE)
  set(stack_probes -fstack-clash-protection)
endif()

netpark_add_component(fiber
  DESCRIPTION "${description}"
  PACKAGES "Boost 1.74 CONFIG COMPONENTS context"
  PC_LIBS -lboost_context
  PC_CFLAGS "${stack_probes}")
target_link_libraries(fiber PRIVATE Boost::context)
target_compile_options(fiber PUBLIC ${stack_probes})
