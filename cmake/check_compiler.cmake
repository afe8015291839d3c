# Refuses compilers that are known not to work. GCC 12 accepts the code and then miscompiles its
# coroutines, so without this check the failure would come at run time.

if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU"
    AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS NETPARK_MINIMUM_GCC)
   OR (CMAKE_CXX_COMPILER_ID STREQUAL "Clang"
       AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS NETPARK_MINIMUM_CLANG))
  message(FATAL_ERROR
    "netpark needs GCC ${NETPARK_MINIMUM_GCC} or Clang ${NETPARK_MINIMUM_CLANG}, or later, but "
    "${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. "
    "On Debian or Ubuntu:\n"
    "  sudo apt-get install clang-${NETPARK_MINIMUM_CLANG}\n"
    "and run cmake again with:\n"
    "  --fresh -DCMAKE_CXX_COMPILER=clang++-${NETPARK_MINIMUM_CLANG}\n")
endif()
