netpark_add_test(cli ${command_sources})
target_link_libraries(cli_test PRIVATE netpark-cli-parts nlohmann_json::nlohmann_json)
target_compile_definitions(cli_test PRIVATE "NETPARK_COMMAND=\"$<TARGET_FILE:netpark-cli>\"")
add_dependencies(cli_test netpark-cli)
