cmake_minimum_required(VERSION 3.20)
project(Ergon VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Performance and energy measurement for HPC")

option(ERGON_WERROR "Treat compiler warnings as errors" OFF)
option(ERGON_TESTS "Build the tests and examples" OFF)
option(ERGON_BENCH "Build the benchmarks" OFF)
option(ERGON_TOOLS "Build the ergon command and the collector, besides the libraries" ON)
set(ERGON_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Toolchain)
include(Helpers)

add_subdirectory(src)
add_subdirectory(data)
add_subdirectory(packaging)
if(ERGON_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
if(ERGON_BENCH)
  add_subdirectory(bench)
endif()

ergon_print_features()
