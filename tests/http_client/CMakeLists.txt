if(NOT TARGET netpark::http)
  return()
endif()

netpark_add_test(http_client scripted_server.cpp)
# tests/tls, which comes later, defines the second.
target_link_libraries(http_client_test PRIVATE netpark::http netpark-tls-test-support)

if(TARGET netpark::fiber)
  target_sources(http_client_test PRIVATE on_fibers.cpp)
  target_link_libraries(http_client_test PRIVATE netpark::fiber)
endif()
