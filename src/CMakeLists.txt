add_library(netpark
  "${PROJECT_BINARY_DIR}/include/netpark/version.hpp"
)
set_target_properties(netpark PROPERTIES LINKER_LANGUAGE CXX)  # Drop once the list has a .cpp.

netpark_public_library(netpark)
target_include_directories(netpark PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(netpark PUBLIC Threads::Threads PRIVATE Liburing::Liburing)
