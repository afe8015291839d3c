if(TARGET netpark::fiber)
  netpark_add_test(fiber)
  target_link_libraries(fiber_test PRIVATE netpark::fiber)
endif()
