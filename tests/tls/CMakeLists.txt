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

netpark_add_test(tls ${command_sources})
target_link_libraries(tls_test PRIVATE netpark-tls-test-support)

find_program(NETPARK_OPENSSL openssl)
if(NETPARK_OPENSSL AND UNIX)
  target_sources(tls_test PRIVATE with_openssl_posix.cpp)
  set_property(SOURCE with_openssl_posix.cpp
    PROPERTY COMPILE_DEFINITIONS NETPARK_OPENSSL="${NETPARK_OPENSSL}")
else()
  message(NOTICE "Leaving out the tests of TLS against the openssl command, which is missing.")
endif()

find_program(NETPARK_GO NAMES $ENV{GO} go)
if(NETPARK_GO AND NOT CMAKE_CROSSCOMPILING)
  set(go_peer "${CMAKE_CURRENT_BINARY_DIR}/go-peer${CMAKE_EXECUTABLE_SUFFIX}")
  add_custom_command(OUTPUT "${go_peer}" DEPENDS peer.go VERBATIM
    COMMAND "${NETPARK_GO}" build -o "${go_peer}" "${CMAKE_CURRENT_SOURCE_DIR}/peer.go")
  target_sources(tls_test PRIVATE with_go.cpp "${go_peer}")
  set_property(SOURCE with_go.cpp PROPERTY COMPILE_DEFINITIONS NETPARK_GO_PEER="${go_peer}")
else()
  message(NOTICE "Leaving out the tests of TLS against Go, which is neither on PATH nor in $GO "
    "(golang-go on Debian or Ubuntu).")
endif()
