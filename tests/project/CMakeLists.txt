# Tests of the project's shape: its layers, its headers, and its use as a dependency.

netpark_add_test(project layering.cpp)
target_compile_definitions(project_test PRIVATE NETPARK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# The tests below run the compiler. A sanitizer has nothing to add to them, so the presets that use
# one leave out their label.
function(netpark_add_packaging_test name)
  add_test(NAME project.${name} COMMAND ${ARGN})
  set_tests_properties(project.${name} PROPERTIES LABELS "project;packaging" TIMEOUT 900)
endfunction()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/include"
  "${PROJECT_SOURCE_DIR}/include/*.hpp")
add_library(netpark-headers-alone OBJECT EXCLUDE_FROM_ALL)
set_target_properties(netpark-headers-alone PROPERTIES UNITY_BUILD OFF)
foreach(header IN LISTS headers ITEMS netpark/version.hpp)
  # The second inclusion checks the header's guard.
  file(CONFIGURE OUTPUT "${header}.cpp" CONTENT "#include <@header@>\n#include <@header@>\n")
  target_sources(netpark-headers-alone PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp")
endforeach()
target_link_libraries(netpark-headers-alone PRIVATE netpark::netpark)
netpark_enable_warnings(netpark-headers-alone)
netpark_add_packaging_test(Headers.EachCompilesAlone
  "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}" --target netpark-headers-alone)

# The script builds for the machine that runs it.
if(CMAKE_CROSSCOMPILING OR WIN32)
  return()
endif()
set(build_readme_program
  "${CMAKE_COMMAND}" -E env
    "CXX=${CMAKE_CXX_COMPILER}"
    "CXXFLAGS=${CMAKE_CXX_FLAGS}"
    "CMAKE=${CMAKE_COMMAND}"
    "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
  "${CMAKE_CURRENT_SOURCE_DIR}/build_readme_program" "${PROJECT_BINARY_DIR}")
find_program(NETPARK_GIT git)
if(NETPARK_GIT)
  netpark_add_packaging_test(Readme.BuildsWithFetchContent ${build_readme_program} fetch_content)
else()
  netpark_leave_out("the test of FetchContent" Git git)
endif()
if(TARGET netpark::gateway)
  netpark_add_packaging_test(Subproject.APartBringsThoseThatItNeeds
    "${CMAKE_COMMAND}" --fresh -G "${CMAKE_GENERATOR}" "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
      -S "${CMAKE_CURRENT_SOURCE_DIR}/consumers/subproject_part" -B subproject_part)
endif()
if(NETPARK_INSTALL)
  netpark_add_packaging_test(Readme.BuildsWithFindPackage ${build_readme_program} find_package)

  find_program(NETPARK_PKG_CONFIG pkg-config)
  if(NETPARK_PKG_CONFIG)
    netpark_add_packaging_test(Readme.BuildsWithPkgConfig ${build_readme_program} pkg_config)
    netpark_get_components(components)
    foreach(name IN LISTS components)
      netpark_add_packaging_test(Component.BuildsOnceInstalled/${name}
        ${build_readme_program} component ${name})
    endforeach()
  else()
    netpark_leave_out("the tests of installed components" pkg-config pkg-config)
  endif()

  find_program(NETPARK_SHLIBDEPS dpkg-shlibdeps)
  if(NETPARK_SHLIBDEPS AND TARGET netpark-cli-gateway)
    netpark_add_packaging_test(Package.HasItsFieldsAndFiles
      "${CMAKE_CURRENT_SOURCE_DIR}/check_package" "${CMAKE_CPACK_COMMAND}" "${PROJECT_BINARY_DIR}")
  endif()
endif()
