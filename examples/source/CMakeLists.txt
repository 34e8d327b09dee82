add_executable(thermal_source thermal.c main.c)
target_link_libraries(thermal_source PRIVATE ergon_engine)
set_target_properties(thermal_source PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
