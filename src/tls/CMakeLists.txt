find_package(OpenSSL 3.0 QUIET)
if(NOT OpenSSL_FOUND)
  message(NOTICE "Leaving out netpark::tls, which needs OpenSSL 3.0 or later "
    "(libssl-dev on Debian or Ubuntu).")
  return()
endif()

netpark_add_component(tls
  DESCRIPTION "TLS for netpark's connections"
  PACKAGE "OpenSSL 3.0"
  PC_REQUIRES "openssl >= 3.0")
target_link_libraries(tls PRIVATE OpenSSL::SSL)
# OpenSSL's macros expand to C casts, which are reported wherever it is not a system library.
target_compile_options(tls PRIVATE -Wno-old-style-cast)
