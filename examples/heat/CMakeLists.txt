foreach(abi IN LISTS ERGON_MPI_ABIS)
  add_executable(heat-${abi} heat.c)
  target_link_libraries(heat-${abi} PRIVATE ergon MPI::${abi}_C m)
  set_target_properties(heat-${abi} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()
