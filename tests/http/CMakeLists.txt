if(NOT TARGET netpark::http)
  return()
endif()

netpark_add_test(http)
if(TARGET http_test)
  target_link_libraries(http_test PRIVATE netpark::http netpark-tls-test-support)
endif()
