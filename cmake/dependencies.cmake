# Finding the libraries that only some parts need. A part whose library is missing is left out.

function(netpark_leave_out part libraries debian_packages)
  if(NOT CMAKE_CROSSCOMPILING)
    set(hint " (${debian_packages} on Debian or Ubuntu)")
  endif()
  message(NOTICE "Leaving out ${part}, which needs ${libraries}${hint}.")
endfunction()

# Defines `target` if a library that is only headers can be found. A version may follow.
#
# Such a library serves any platform, so a cross build takes the host's. It does so through a link
# to that one folder, since the host's /usr/include would hide the target's system headers.
function(netpark_find_header_library package target header)
  if(TARGET ${target})
    return()
  elseif(NOT CMAKE_CROSSCOMPILING)
    find_package(${package} ${ARGN} CONFIG QUIET)
    return()
  endif()

  find_path(NETPARK_${package}_HEADERS ${header}
    PATHS /usr/local/include /usr/include NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  if(NOT NETPARK_${package}_HEADERS)
    return()
  endif()
  cmake_path(GET header PARENT_PATH folder)
  set(links "${PROJECT_BINARY_DIR}/host_headers")
  file(MAKE_DIRECTORY "${links}")
  file(CREATE_LINK "${NETPARK_${package}_HEADERS}/${folder}" "${links}/${folder}" SYMBOLIC)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE "${links}")
endfunction()
