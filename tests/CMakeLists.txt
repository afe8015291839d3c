# Each folder here is one GoogleTest program, made of its *_test.cpp files. A folder that needs
# more has its own CMakeLists.txt, which can call netpark_add_test.

include("${PROJECT_SOURCE_DIR}/cmake/googletest.cmake")
include(GoogleTest)

# Under a sanitizer, optimising the tests' coroutines takes far longer than it saves.
add_compile_options($<$<AND:$<CONFIG:Debug>,$<NOT:$<BOOL:${NETPARK_FUZZ}>>>:-O0>)

# These hold the contract of `Conn` and the hazards of sockets, so they run on every poller.
set(folders_for_each_poller io net)
if(LINUX)
  set(other_pollers epoll-lt poll ${NETPARK_OPTIONAL_POLLERS})
  # These folders reach the kernel, so they run again with io_uring switched off.
  set(folders_with_io io net cli)
elseif(UNIX)
  set(other_pollers poll)
endif()
set(test_timeout_seconds 60)
if(CMAKE_CROSSCOMPILING_EMULATOR MATCHES wine)
  include(beyond_wine.cmake)
  set(test_timeout_seconds 180)  # Every socket call is a round trip to Wine's server.
endif()

netpark_find_sources(support_sources support/*.cpp support/*.hpp)
add_library(netpark-test-support STATIC ${support_sources})
set_target_properties(netpark-test-support PROPERTIES LINKER_LANGUAGE CXX)
target_include_directories(netpark-test-support PUBLIC
  "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(netpark-test-support PUBLIC netpark::netpark GTest::gmock)
netpark_enable_warnings(netpark-test-support)

# For the tests that run a program, and talk to it over plain sockets.
netpark_find_sources(command_sources cli/command*.cpp cli/scripted_server.cpp)
list(FILTER command_sources EXCLUDE REGEX "_test\\.cpp$")

# Runs a folder's tests with one more setting in the environment, and `name` after theirs. The `Conn`
# suite is so large that a process for each test would take most of its time, so it gets one.
function(netpark_run_again folder name setting)
  if(folder STREQUAL io)
    add_test(NAME io.${name} COMMAND io_test --gtest_brief=1
      --gtest_filter=-*pipe_*:SplicePipeLimit.*)
    set_tests_properties(io.${name} PROPERTIES TIMEOUT 600 LABELS io ENVIRONMENT ${setting})
  else()
    gtest_discover_tests(${folder}_test TEST_PREFIX ${folder}. TEST_SUFFIX .${name} NO_PRETTY_VALUES
      DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 30
      PROPERTIES TIMEOUT ${test_timeout_seconds} LABELS ${folder} ENVIRONMENT ${setting})
  endif()
endfunction()

# Builds tests/<folder>/*_test.cpp, and any further sources given, as the target <folder>_test.
# CTest knows its tests as <folder>.<Suite>.<Name>, with the label <folder>.
function(netpark_add_test folder)
  set(target ${folder}_test)
  netpark_find_sources(sources "${PROJECT_SOURCE_DIR}/tests/${folder}/*_test.cpp")
  if(NOT sources)
    return()  # They are all for other platforms.
  endif()
  add_executable(${target} ${sources} ${ARGN})
  target_link_libraries(${target} PRIVATE netpark-test-support GTest::gmock_main)
  netpark_enable_warnings(${target})

  gtest_discover_tests(${target} TEST_PREFIX ${folder}. NO_PRETTY_VALUES ${emulator_filter}
    DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 30
    PROPERTIES TIMEOUT ${test_timeout_seconds} LABELS ${folder})
  if(folder IN_LIST folders_with_io)
    netpark_run_again(${folder} no_uring NETPARK_URING=0)
  endif()
  if(folder IN_LIST folders_for_each_poller)
    foreach(poller IN LISTS other_pollers)
      netpark_run_again(${folder} ${poller} NETPARK_POLLER=${poller})
    endforeach()
  endif()
endfunction()

# Leaves out the calling folder's sources that match `pattern`, unless all the variables that follow
# have been found. They see each as a macro.
function(netpark_tests_need pattern what debian_packages)
  file(GLOB sources ${pattern})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  foreach(variable IN LISTS ARGN)
    if(NOT ${variable})
      netpark_leave_out(tests/${folder}/${pattern} "${what}" "${debian_packages}")
      set_property(SOURCE ${sources} PROPERTY HEADER_FILE_ONLY ON)
      return()
    endif()
    set_property(DIRECTORY APPEND PROPERTY COMPILE_DEFINITIONS ${variable}="${${variable}}")
  endforeach()
endfunction()

file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  */CMakeLists.txt */*_test.cpp)
list(TRANSFORM entries REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
if(NOT TARGET netpark-cli)
  list(REMOVE_ITEM folders cli)
endif()

foreach(folder IN LISTS folders)
  if("${folder}/CMakeLists.txt" IN_LIST entries)
    add_subdirectory(${folder})
  else()
    netpark_add_test(${folder})
  endif()
endforeach()
