# gcnc::gcnc    the C++ API and the C API, linked statically
# gcnc::static  the C API alone, which needs neither Abseil nor C++20
# gcnc::shared  the C API, from libgcnc.so

if(TARGET gcnc::gcnc)
  return()
endif()

get_filename_component(_gcnc_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_gcnc_prefix "${_gcnc_folder}/../../.." ABSOLUTE)

add_library(gcnc::shared SHARED IMPORTED)
set_target_properties(gcnc::shared PROPERTIES
  IMPORTED_LOCATION "${_gcnc_prefix}/lib/libgcnc.so.@VERSION@"
  IMPORTED_SONAME "libgcnc.so.@MAJOR@"
  INTERFACE_INCLUDE_DIRECTORIES "${_gcnc_prefix}/include")

foreach(_gcnc_target gcnc::static gcnc::gcnc)
  add_library(${_gcnc_target} STATIC IMPORTED)
  set_target_properties(${_gcnc_target} PROPERTIES
    IMPORTED_LOCATION "${_gcnc_prefix}/lib/libgcnc.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_gcnc_prefix}/include"
    INTERFACE_LINK_LIBRARIES "stdc++;m")
endforeach()

if(CMAKE_CXX_COMPILER_LOADED)
  set_property(TARGET gcnc::gcnc PROPERTY INTERFACE_COMPILE_FEATURES cxx_std_20)
  if(NOT TARGET absl::statusor)
    find_package(absl CONFIG QUIET)
  endif()
  if(TARGET absl::statusor)
    set_property(TARGET gcnc::gcnc PROPERTY INTERFACE_LINK_LIBRARIES absl::statusor absl::span)
  elseif(NOT gcnc_FIND_QUIETLY)
    message(STATUS "gcnc: Abseil was not found, so only the C API can be used")
  endif()
endif()

unset(_gcnc_folder)
unset(_gcnc_prefix)
