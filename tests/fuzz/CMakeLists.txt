# Each source is a libFuzzer target. Without NETPARK_FUZZ they are only compiled.

if(NOT TARGET netpark::http)
  return()
endif()
if(NETPARK_FUZZ)
  # Paths through the runtime depend on timing, and would only mislead the search.
  target_compile_options(http PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_options(tls PRIVATE -fsanitize=fuzzer-no-link)
endif()

add_custom_target(fuzzers)
netpark_find_sources(sources *.cpp)
if(NOT TARGET netpark::gateway)
  list(FILTER sources EXCLUDE REGEX "gateway\\.cpp$")
endif()
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  if(NETPARK_FUZZ)
    add_executable(fuzz-${name} "${source}")
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    set_target_properties(fuzz-${name} PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/fuzzers")
  else()
    add_library(fuzz-${name} OBJECT "${source}")
  endif()
  target_include_directories(fuzz-${name} PRIVATE .. "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(fuzz-${name} PRIVATE netpark::http)
  netpark_enable_warnings(fuzz-${name})
  add_dependencies(fuzzers fuzz-${name})
endforeach()

# Its own copy of `base` has the coverage that the rest of that library goes without.
if(NETPARK_FUZZ)
  netpark_find_sources(base_sources "${PROJECT_SOURCE_DIR}/src/base/*.cpp")
  target_sources(fuzz-addresses PRIVATE ${base_sources})
  target_compile_options(fuzz-addresses PRIVATE -fsanitize=fuzzer-no-link)
endif()

find_package(OpenSSL REQUIRED QUIET)
target_link_libraries(fuzz-records PRIVATE OpenSSL::SSL)
target_compile_options(fuzz-records PRIVATE -Wno-old-style-cast)

if(TARGET netpark::gateway)
  target_link_libraries(fuzz-gateway PRIVATE netpark::gateway nlohmann_json::nlohmann_json)
  target_compile_options(gateway PRIVATE $<$<BOOL:${NETPARK_FUZZ}>:-fsanitize=fuzzer-no-link>)
endif()
