# Defines GTest::gmock and GTest::gmock_main. A cross build has no GoogleTest for its target, so it
# compiles one from the sources that Debian's package "googletest" installs.

if(NOT CMAKE_CROSSCOMPILING)
  find_package(GTest CONFIG REQUIRED)
  return()
endif()

set(NETPARK_GOOGLETEST_SOURCES /usr/src/googletest CACHE PATH "GoogleTest's sources")
set(INSTALL_GTEST OFF CACHE BOOL "" FORCE)
add_subdirectory("${NETPARK_GOOGLETEST_SOURCES}" googletest EXCLUDE_FROM_ALL SYSTEM)
foreach(library IN ITEMS gmock gmock_main)
  if(NOT TARGET GTest::${library})
    add_library(GTest::${library} ALIAS ${library})
  endif()
endforeach()
