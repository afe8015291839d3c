# A sanitizer's shadow memory would make the core file terabytes long.
if(NOT LINUX OR CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  return()
endif()

add_executable(gdb-debuggee debuggee.cpp)
target_link_libraries(gdb-debuggee PRIVATE netpark::netpark)
netpark_enable_warnings(gdb-debuggee)

add_test(NAME gdb.Script.PrintsTheSameDumpAsTheProgram
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compare_dumps"
    "${PROJECT_SOURCE_DIR}/tools/gdb/netpark.py" $<TARGET_FILE:gdb-debuggee>)
set_tests_properties(gdb.Script.PrintsTheSameDumpAsTheProgram PROPERTIES
  LABELS gdb
  TIMEOUT ${test_timeout_seconds}
  SKIP_RETURN_CODE 77)
