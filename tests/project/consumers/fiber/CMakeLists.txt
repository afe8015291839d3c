# A user of the installed fiber component, in both ways.

cmake_minimum_required(VERSION 3.25)
project(fiber_server LANGUAGES CXX)

find_package(netpark REQUIRED COMPONENTS fiber)
add_executable(with_find_package main.cpp)
target_link_libraries(with_find_package PRIVATE netpark::fiber)

find_package(PkgConfig REQUIRED)
pkg_check_modules(fiber REQUIRED IMPORTED_TARGET netpark-fiber)
add_executable(with_pkg_config main.cpp)
target_compile_features(with_pkg_config PRIVATE cxx_std_23)
target_link_libraries(with_pkg_config PRIVATE PkgConfig::fiber)
