set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

add_library(cg SHARED cg.c)
target_link_libraries(cg PRIVATE sde m)

add_executable(example_poisson poisson.c)
target_link_libraries(example_poisson PRIVATE cg Ergon::ergon)
