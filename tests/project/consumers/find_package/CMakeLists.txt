# A user of an installed netpark. It sets no language standard: the target brings that.

cmake_minimum_required(VERSION 3.25)
project(echo_server LANGUAGES CXX)

find_package(netpark REQUIRED)

add_executable(echo_server main.cpp)
target_link_libraries(echo_server PRIVATE netpark::netpark)
