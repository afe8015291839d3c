if(NOT TARGET example-reactor-single)
  return()
endif()

netpark_add_test(examples ${command_sources})
target_compile_definitions(examples_test PRIVATE
  NETPARK_HAS_REUSE_PORT=$<TARGET_EXISTS:example-reactor-reuseport>
  NETPARK_EXAMPLES_DIR="$<TARGET_FILE_DIR:example-reactor-single>"
  NETPARK_HAS_FIBER=$<TARGET_EXISTS:netpark::fiber>)
if(NOT TARGET example-json-server)
  set_property(SOURCE json_server_test.cpp PROPERTY HEADER_FILE_ONLY ON)
endif()
get_directory_property(examples DIRECTORY "${PROJECT_SOURCE_DIR}/examples" BUILDSYSTEM_TARGETS)
add_dependencies(examples_test ${examples})
