add_executable(example_counters counters.c)
target_link_libraries(example_counters PRIVATE Ergon::ergon)
set_target_properties(example_counters PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
