if(NOT TARGET netpark::gateway OR NOT TARGET netpark-cli OR CMAKE_CROSSCOMPILING)
  return()
endif()

add_library(netpark-gateway-test-support STATIC harness.cpp)
target_link_libraries(netpark-gateway-test-support PUBLIC
  netpark-test-support netpark::gateway nlohmann_json::nlohmann_json)
netpark_enable_warnings(netpark-gateway-test-support)

netpark_find_sources(helpers *.cpp)
list(FILTER helpers EXCLUDE REGEX "(_test|/harness)\\.cpp$")
netpark_add_test(gateway ${helpers} ${command_sources})
target_link_libraries(gateway_test PRIVATE netpark-gateway-test-support netpark-tls-test-support)
add_dependencies(gateway_test netpark-cli)
target_compile_definitions(gateway_test PRIVATE
  NETPARK_PROGRAM="$<TARGET_FILE:netpark-cli>" NETPARK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

find_program(NETPARK_NATS_SERVER nats-server PATHS /usr/sbin)
find_program(NETPARK_PROMTOOL promtool)
netpark_tests_need(nats*.cpp nats-server nats-server NETPARK_NATS_SERVER)
netpark_tests_need(admin_promtool_test.cpp promtool prometheus NETPARK_PROMTOOL)
