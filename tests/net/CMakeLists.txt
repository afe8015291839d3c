netpark_add_test(net)

# See `NoDescriptors` in restricted_host_test.cpp.
target_link_options(net_test PRIVATE LINKER:--wrap=__ubsan_handle_dynamic_type_cache_miss_abort)
