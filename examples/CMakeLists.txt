# Builds <name>.cpp as the program example-<name>, with hyphens, and links it to the rest.
function(netpark_add_example name)
  string(REPLACE "_" "-" target "example-${name}")
  add_executable(${target} ${name}.cpp)
  target_link_libraries(${target} PRIVATE ${ARGN})
  netpark_enable_warnings(${target})
endfunction()

netpark_add_example(own_loop netpark::netpark)
netpark_add_example(reactor_single netpark::netpark)
netpark_add_example(reactor_pool netpark::netpark)
netpark_add_example(reactor_handoff netpark::netpark)
netpark_add_example(reactor_reuseport netpark::netpark)

if(TARGET netpark::fiber)
  find_package(nlohmann_json 3.9 CONFIG REQUIRED)
  netpark_add_example(fiber_echo netpark::fiber)
  netpark_add_example(json_server netpark::fiber nlohmann_json::nlohmann_json)
endif()
