if(NOT TARGET netpark::tls)
  return()
endif()
find_package(OpenSSL REQUIRED QUIET)

# For any test that needs certificates, or two ends of a TLS connection.
add_library(netpark-tls-test-support STATIC pki.cpp tls_harness.cpp)
target_link_libraries(netpark-tls-test-support PUBLIC netpark-test-support netpark::tls OpenSSL::SSL)
netpark_enable_warnings(netpark-tls-test-support)
target_compile_options(netpark-tls-test-support PRIVATE -Wno-old-style-cast)

target_sources(io_test PRIVATE conn_transports.cpp)
target_link_libraries(io_test PRIVATE netpark-tls-test-support)
