# A component is a library beside the core, with dependencies of its own. It is installed with its
# own CMake and pkg-config files, so that only those who ask for it need them.

# Builds the calling folder's sources as the target <name>, which users link as netpark::<name>.
#
#   DESCRIPTION    a line for pkg-config
#   COMPONENTS     the other components that its headers use
#   PACKAGES       what an installed copy passes to find_dependency, a string for each call
#   PC_REQUIRES    its dependencies, as pkg-config's packages,
#   PC_LIBS        or else as flags for the linker
#   PC_CFLAGS      flags that its users must compile with
function(netpark_add_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg ""
    "DESCRIPTION;PC_REQUIRES;PC_LIBS;PC_CFLAGS" "COMPONENTS;PACKAGES")
  netpark_find_sources(sources *.cpp)
  add_library(${name} ${sources})
  netpark_public_library(${name})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME netpark-${name})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(${name} PUBLIC netpark::netpark)
  set(pc_components "netpark = ${PROJECT_VERSION}")
  foreach(other IN LISTS arg_COMPONENTS)
    target_link_libraries(${name} PUBLIC netpark::${other})
    string(APPEND pc_components ", netpark-${other} = ${PROJECT_VERSION}")
  endforeach()

  # A static library does not record what it needs, so its users have to link that themselves.
  if(BUILD_SHARED_LIBS)
    set(pc_private_requires "${arg_PC_REQUIRES}")
  else()
    string(JOIN ", " pc_components "${pc_components}" ${arg_PC_REQUIRES})
    set(pc_libs "${arg_PC_LIBS}")
  endif()
  list(TRANSFORM arg_PACKAGES REPLACE ".+" "find_dependency(\\0)")
  list(JOIN arg_PACKAGES "\n" find_dependencies)
  configure_file("${PROJECT_SOURCE_DIR}/cmake/component.pc.in"
    "${PROJECT_BINARY_DIR}/netpark-${name}.pc" @ONLY)
  configure_file("${PROJECT_SOURCE_DIR}/cmake/component.cmake.in"
    "${PROJECT_BINARY_DIR}/netpark-component-${name}.cmake" @ONLY)
  set_property(TARGET netpark APPEND PROPERTY NETPARK_COMPONENTS ${name})
endfunction()

# Sets `result` to the names of the components that this build has.
function(netpark_get_components result)
  get_property(components TARGET netpark PROPERTY NETPARK_COMPONENTS)
  set(${result} ${components} PARENT_SCOPE)
endfunction()
