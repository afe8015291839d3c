# Settings that netpark's own targets share.

# Turns on the project's warnings. They are private: nothing that links `target` inherits them.
function(netpark_enable_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic
    -Wconversion -Wsign-conversion -Wshadow -Wold-style-cast -Wcast-qual
    -Woverloaded-virtual -Wimplicit-fallthrough -Wformat=2
    # Option structs are filled in by name, as in {.workers = 2}, and the rest keep their defaults.
    -Wno-missing-field-initializers
    # In a unity build, GCC takes each source for a header, and objects to its coroutines' frames.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  if(NETPARK_WARNINGS_AS_ERRORS)
    set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ON)
  endif()
endfunction()

# Gives a target with several folders one translation unit for each.
function(netpark_unify_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${name})
  endforeach()
endfunction()

# Makes `target` a library that users link as netpark::<target>.
function(netpark_public_library target)
  add_library(netpark::${target} ALIAS ${target})
  target_compile_features(${target} PUBLIC cxx_std_23)
  target_include_directories(${target} PUBLIC
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
    "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>")
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION}
    # Before 1.0, a minor release may break the ABI.
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  netpark_enable_warnings(${target})
endfunction()
