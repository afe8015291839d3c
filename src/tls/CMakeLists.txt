find_package(OpenSSL 3.0 QUIET)
if(NOT OpenSSL_FOUND)
  netpark_leave_out(netpark::tls "OpenSSL 3.0 or later" libssl-dev)
  return()
endif()

netpark_add_component(tls
  DESCRIPTION "TLS for netpark's connections"
  PACKAGES "OpenSSL 3.0"
  PC_REQUIRES "openssl >= 3.0")
target_link_libraries(tls PRIVATE OpenSSL::SSL)
# OpenSSL's macros expand to C casts, which are reported wherever it is not a system library.
target_compile_options(tls PRIVATE -Wno-old-style-cast)
