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

# MinGW frees emulated thread-local variables before it runs a thread's destructors, which use them.
if(WIN32 AND NOT NETPARK_HAS_NATIVE_TLS)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(probe "${PROJECT_BINARY_DIR}/thread_local_probe.a")
  try_compile(compiled SOURCE_FROM_CONTENT probe.cpp "thread_local int probe;"
    COPY_FILE "${probe}" NO_CACHE)
  unset(CMAKE_TRY_COMPILE_TARGET_TYPE)
  file(STRINGS "${probe}" emulated REGEX "__emutls")
  if(emulated)
    message(FATAL_ERROR "On Windows, netpark needs a compiler with native thread-local storage, "
      "but ${CMAKE_CXX_COMPILER} emulates it. Use Clang; in MSYS2, from the CLANG64 environment.")
  endif()
  set(NETPARK_HAS_NATIVE_TLS TRUE CACHE INTERNAL "")
endif()
