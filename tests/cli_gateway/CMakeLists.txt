if(NOT TARGET netpark-cli-gateway)
  return()
endif()

netpark_add_test(cli_gateway ${command_sources} gateway_process.cpp with_nginx.cpp)
target_link_libraries(cli_gateway_test PRIVATE netpark-cli-gateway netpark-tls-test-support)
target_compile_definitions(cli_gateway_test PRIVATE
  "NETPARK_PROGRAM=\"$<TARGET_FILE:netpark-cli>\""
  "NETPARK_DEPLOY=\"${PROJECT_SOURCE_DIR}/deploy\"")
add_dependencies(cli_gateway_test netpark-cli)

find_program(NETPARK_NGINX nginx PATHS /usr/sbin)
netpark_tests_need(with_nginx.cpp nginx nginx-light NETPARK_NGINX)
