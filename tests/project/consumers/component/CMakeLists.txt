# A user of the installed component that COMPONENT names, in both ways.

cmake_minimum_required(VERSION 3.25)
project(component_user LANGUAGES CXX)

find_package(netpark REQUIRED COMPONENTS ${COMPONENT})
add_executable(with_find_package main.cpp)
target_link_libraries(with_find_package PRIVATE netpark::${COMPONENT})

find_package(PkgConfig REQUIRED)
pkg_check_modules(component REQUIRED IMPORTED_TARGET netpark-${COMPONENT})
add_executable(with_pkg_config main.cpp)
target_compile_features(with_pkg_config PRIVATE cxx_std_23)
target_link_libraries(with_pkg_config PRIVATE PkgConfig::component)
