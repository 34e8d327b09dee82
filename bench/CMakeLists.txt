# scripts/bench runs every executable bench/*/run with the build folder as its argument.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
include_directories(${CMAKE_CURRENT_SOURCE_DIR})
ergon_add_subdirectories()
