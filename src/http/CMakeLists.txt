find_package(OpenSSL 3.0 QUIET)
find_package(simdjson CONFIG QUIET)
find_package(ZLIB QUIET)
if(NOT (TARGET netpark::tls AND simdjson_FOUND AND ZLIB_FOUND))
  netpark_leave_out(netpark::http "netpark::tls, simdjson and zlib"
    "libsimdjson-dev and zlib1g-dev")
  return()
endif()

netpark_add_component(http
  DESCRIPTION "HTTP/1.1 and WebSocket for netpark"
  COMPONENTS tls
  PACKAGES "simdjson CONFIG" ZLIB
  PC_REQUIRES zlib
  PC_LIBS -lsimdjson)
netpark_find_sources(websocket_sources ../websocket/*.cpp)
target_sources(http PRIVATE ${websocket_sources})
netpark_unify_by_folder(http)
target_link_libraries(http PRIVATE OpenSSL::Crypto simdjson::simdjson ZLIB::ZLIB)
