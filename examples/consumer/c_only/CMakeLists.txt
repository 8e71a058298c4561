cmake_minimum_required(VERSION 3.16)
project(c_consumer C)

find_package(gcnc 0.1 REQUIRED)

foreach(library gcnc static shared)
  add_executable(with_${library} ../main.c)
  target_link_libraries(with_${library} PRIVATE gcnc::${library})
endforeach()
