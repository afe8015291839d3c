# Picks a newer compiler when the system's default is too old and the user has chosen none.
# It runs before project(), so it has to ask the compilers for their versions itself.

set(NETPARK_MINIMUM_GCC 13)
set(NETPARK_MINIMUM_CLANG 19)

# A validator for find_program: rejects a GCC or Clang that is too old.
function(netpark_validate_compiler result compiler)
  execute_process(
    COMMAND "${compiler}" -x c++ -dM -E -
    INPUT_FILE /dev/null
    OUTPUT_VARIABLE macros
    ERROR_QUIET)
  # Clang defines __GNUC__ too, so it goes first.
  if(macros MATCHES "__clang_major__ ([0-9]+)")
    set(minimum ${NETPARK_MINIMUM_CLANG})
  elseif(macros MATCHES "__GNUC__ ([0-9]+)")
    set(minimum ${NETPARK_MINIMUM_GCC})
  endif()
  if(NOT DEFINED minimum OR CMAKE_MATCH_1 LESS minimum)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR
   AND CMAKE_HOST_UNIX
   AND NOT CMAKE_CXX_COMPILER AND "$ENV{CXX}" STREQUAL ""
   AND NOT CMAKE_TOOLCHAIN_FILE AND "$ENV{CMAKE_TOOLCHAIN_FILE}" STREQUAL "")
  find_program(netpark_compiler
    NAMES c++ clang++-19 clang++-20 clang++-21 clang++ g++-13 g++-14 g++-15 g++
    VALIDATOR netpark_validate_compiler
    NO_CACHE)
  if(netpark_compiler)
    set(CMAKE_CXX_COMPILER "${netpark_compiler}" CACHE FILEPATH "C++ compiler")
  endif()
endif()
