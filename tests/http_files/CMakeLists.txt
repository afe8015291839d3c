if(NOT TARGET netpark::http)
  return()
endif()

netpark_add_test(http_files)
target_link_libraries(http_files_test PRIVATE netpark-tls-test-support netpark::http)
