netpark_add_test(net)

if(LINUX)
  # See `NoDescriptors` in out_of_descriptors_posix_test.cpp.
  target_link_options(net_test PRIVATE LINKER:--wrap=__ubsan_handle_dynamic_type_cache_miss_abort)
endif()
