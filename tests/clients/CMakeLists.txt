# Programs that people really use, against netpark's server.

if(NOT TARGET netpark::http OR NOT UNIX OR CMAKE_CROSSCOMPILING)
  return()
endif()

netpark_add_test(clients browser.cpp test_server.cpp ${command_sources})
target_link_libraries(clients_test PRIVATE netpark-tls-test-support netpark::http)
target_compile_definitions(clients_test PRIVATE NETPARK_CLIENTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

find_program(NETPARK_CURL curl)
find_program(NETPARK_NODE NAMES node nodejs)
find_program(NETPARK_CHROMIUM NAMES google-chrome chromium chromium-browser)
find_path(NETPARK_NODE_MODULES ws/package.json
  PATHS ENV NODE_PATH /usr/share/nodejs /usr/local/lib/node_modules)

netpark_tests_need(curl_test.cpp curl curl NETPARK_CURL)
netpark_tests_need(node_ws_test.cpp "Node.js and its ws" node-ws
  NETPARK_NODE NETPARK_NODE_MODULES)
netpark_tests_need(browser.cpp Chromium chromium NETPARK_CHROMIUM)

if(NOT NETPARK_CHROMIUM OR NOT TARGET netpark-cli)  # The command's build finds nlohmann-json.
  set_property(SOURCE browser.cpp chromium_test.cpp chromium_gateway_test.cpp
    PROPERTY HEADER_FILE_ONLY ON)
elseif(TARGET netpark::gateway)
  target_link_libraries(clients_test PRIVATE netpark-gateway-test-support)
else()
  target_link_libraries(clients_test PRIVATE nlohmann_json::nlohmann_json)
  set_property(SOURCE chromium_gateway_test.cpp PROPERTY HEADER_FILE_ONLY ON)
endif()

if(TARGET bench-server)
  add_dependencies(clients_test bench-server)
  set_property(SOURCE bench_server_test.cpp
    PROPERTY COMPILE_DEFINITIONS NETPARK_BENCH_SERVER="$<TARGET_FILE:bench-server>")
else()
  set_property(SOURCE bench_server_test.cpp PROPERTY HEADER_FILE_ONLY ON)
endif()
