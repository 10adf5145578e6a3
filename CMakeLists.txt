cmake_minimum_required(VERSION 3.20)
project(hpl-doctor VERSION 0.1.0 LANGUAGES C CXX)

option(HPL_DOCTOR_TOOL "Build hpl-doctor (needs LLVM); OFF builds the solver alone" ON)
option(HPL_DOCTOR_TESTS "Build the tests and benchmarks" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic>")

add_subdirectory(hpl)
if(HPL_DOCTOR_TOOL)
  add_subdirectory(linkcheck)
  add_subdirectory(rules)
endif()

if(HPL_DOCTOR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
