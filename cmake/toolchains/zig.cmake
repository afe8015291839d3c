# Compiles and links for NETPARK_ZIG_TARGET with the zig on the PATH, which .ci/install-zig gets.
# Nothing that it builds can be run here, so it spends no time on optimising or on debug info.

find_program(NETPARK_ZIG zig REQUIRED)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES NETPARK_ZIG)

foreach(language IN ITEMS C CXX)
  # Unless it is told otherwise, zig adds debug info and UndefinedBehaviorSanitizer.
  set(CMAKE_${language}_FLAGS_INIT "-fno-sanitize=undefined")
  set(CMAKE_${language}_FLAGS_DEBUG "-O0 -g0" CACHE STRING "")
  set(CMAKE_${language}_COMPILER_LAUNCHER "")  # It has a cache of its own.
  set(CMAKE_${language}_ARCHIVE_CREATE "\"${NETPARK_ZIG}\" ar qcs <TARGET> <OBJECTS>")
  set(CMAKE_${language}_ARCHIVE_APPEND "${CMAKE_${language}_ARCHIVE_CREATE}")
  set(CMAKE_${language}_ARCHIVE_FINISH "")
endforeach()
# It also brings back C++98's function `std::unexpected`, which hides C++23's class.
string(APPEND CMAKE_CXX_FLAGS_INIT " -U_LIBCPP_ENABLE_CXX17_REMOVED_UNEXPECTED_FUNCTIONS")
set(CMAKE_C_COMPILER "${NETPARK_ZIG}" cc -target ${NETPARK_ZIG_TARGET})
set(CMAKE_CXX_COMPILER "${NETPARK_ZIG}" c++ -target ${NETPARK_ZIG_TARGET})
set(CMAKE_INSTALL_NAME_TOOL true CACHE FILEPATH "")  # CMake insists on one for Darwin.

# Of the host's packages, only those that are all headers suit another system. They get a prefix of
# their own, since /usr/include also has the host's C library.
set(prefix "${CMAKE_BINARY_DIR}/header-only")
file(MAKE_DIRECTORY "${prefix}/include")
foreach(headers IN ITEMS CLI nlohmann)
  file(CREATE_LINK "/usr/include/${headers}" "${prefix}/include/${headers}" SYMBOLIC)
endforeach()
file(GLOB packages /usr/share/cmake/CLI11 /usr/share/cmake/nlohmann_json)
file(COPY ${packages} DESTINATION "${prefix}/share/cmake")
set(CMAKE_FIND_ROOT_PATH "${prefix}")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind IN ITEMS INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
