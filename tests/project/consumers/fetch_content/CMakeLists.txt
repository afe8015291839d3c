# A user that builds netpark as a subproject, and checks that it gets the library and nothing else.

cmake_minimum_required(VERSION 3.25)
project(echo_server VERSION 1.0 LANGUAGES CXX)

# Lists every build-wide setting as NAME=VALUE.
function(list_settings result)
  get_cmake_property(names VARIABLES)
  list(FILTER names INCLUDE REGEX "^(CMAKE|BUILD)_")
  list(FILTER names EXCLUDE REGEX "^CMAKE_(CURRENT|PARENT|MATCH)_")
  foreach(name IN LISTS names)
    list(APPEND settings "${name}=${${name}}")
  endforeach()
  set(${result} "${settings}" PARENT_SCOPE)
endfunction()

# Lists the targets of `directory` and of those below it.
function(list_targets result directory)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    list_targets(below "${child}")
    list(APPEND targets ${below})
  endforeach()
  set(${result} "${targets}" PARENT_SCOPE)
endfunction()

include(FetchContent)
find_package(Threads REQUIRED)  # Its cached result would otherwise count as netpark's doing.
list_settings(before)

FetchContent_Declare(netpark GIT_REPOSITORY "${REPOSITORY}" GIT_TAG main)
FetchContent_MakeAvailable(netpark)

add_executable(echo_server main.cpp)
target_link_libraries(echo_server PRIVATE netpark::netpark)

list_settings(changed)
list(REMOVE_ITEM changed ${before} "")
if(changed)
  message(SEND_ERROR "netpark changed its parent's settings: ${changed}")
endif()

list_targets(targets "${netpark_SOURCE_DIR}")
if(NOT targets STREQUAL "netpark")
  message(SEND_ERROR "netpark defined more than its library: ${targets}")
endif()

foreach(kind COMPILE_OPTIONS COMPILE_DEFINITIONS LINK_OPTIONS)
  get_target_property(flags netpark INTERFACE_${kind})
  if(flags)
    message(SEND_ERROR "netpark passes flags on to its users: ${flags}")
  endif()
endforeach()
