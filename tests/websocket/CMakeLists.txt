if(NOT TARGET netpark::http)
  return()
endif()

netpark_add_test(websocket)
if(TARGET websocket_test)
  target_link_libraries(websocket_test PRIVATE netpark::http netpark-tls-test-support)
endif()
