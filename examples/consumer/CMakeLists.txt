cmake_minimum_required(VERSION 3.16)
project(consumer CXX)

find_package(gcnc 0.1 REQUIRED)

add_executable(cpp_program main.cc)
target_link_libraries(cpp_program PRIVATE gcnc::gcnc)
