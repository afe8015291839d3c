# The C++ programs that bench/run and bench/models compare. They build the Go and Rust peers.

add_custom_target(bench)

function(netpark_add_bench_program name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  netpark_enable_warnings(${name})
  add_dependencies(bench ${name})
endfunction()

if(TARGET netpark-cli)
  add_dependencies(bench netpark-cli)
endif()

foreach(example key-value proxy
    fiber-echo reactor-single reactor-pool reactor-handoff reactor-reuseport)
  if(TARGET example-${example})
    add_dependencies(bench example-${example})
  endif()
endforeach()

netpark_add_bench_program(netpark-stuck netpark/stuck.cpp)
target_link_libraries(netpark-stuck PRIVATE netpark::netpark)

netpark_add_bench_program(netpark-file-server netpark/file_server.cpp)
target_link_libraries(netpark-file-server PRIVATE netpark::netpark)

netpark_add_bench_program(netpark-udp-echo netpark/udp_echo.cpp)
target_link_libraries(netpark-udp-echo PRIVATE netpark::netpark)

if(TARGET netpark::tls)
  netpark_add_bench_program(netpark-tls-echo netpark/tls_echo.cpp)
  target_link_libraries(netpark-tls-echo PRIVATE netpark::tls)
endif()

# Tests run this one too, so every build has it.
if(TARGET netpark::http)
  netpark_add_bench_program(bench-server netpark/server.cpp)
  target_link_libraries(bench-server PRIVATE netpark::http)
  set_target_properties(bench-server PROPERTIES EXCLUDE_FROM_ALL OFF)
endif()

# Its benchmarks cover every part, so it is built only where none was left out.
if(TARGET netpark::fiber AND TARGET netpark::gateway)
  netpark_find_sources(micro_sources netpark/micro/*.cpp)
  netpark_add_bench_program(netpark-micro ${micro_sources})
  target_link_libraries(netpark-micro PRIVATE netpark::fiber netpark::gateway)
endif()

netpark_add_bench_program(models-echo peers/models/echo.cpp)
target_link_libraries(models-echo PRIVATE Threads::Threads)

# A peer whose library is missing is left out, and bench/run skips it by name.

include(CheckCXXSymbolExists)
set(CMAKE_REQUIRED_INCLUDES "${Liburing_INCLUDE_DIR}")
check_cxx_symbol_exists(IORING_SETUP_DEFER_TASKRUN liburing.h NETPARK_LIBURING_HAS_DEFER_TASKRUN)
if(NETPARK_LIBURING_HAS_DEFER_TASKRUN)
  netpark_add_bench_program(floor-echo peers/floor/echo.cpp)
  target_link_libraries(floor-echo PRIVATE Liburing::Liburing)
endif()

find_package(Boost 1.74 CONFIG QUIET)
if(Boost_FOUND)
  netpark_add_bench_program(asio-echo peers/asio/echo.cpp)
  netpark_add_bench_program(beast-server peers/beast/server.cpp)
  foreach(peer asio-echo beast-server)
    target_link_libraries(${peer} PRIVATE Boost::headers Threads::Threads)
    # Older versions look for Clang's coroutines in <experimental/coroutine>, which is gone.
    target_compile_definitions(${peer} PRIVATE BOOST_ASIO_HAS_CO_AWAIT BOOST_ASIO_HAS_STD_COROUTINE)
  endforeach()
endif()
