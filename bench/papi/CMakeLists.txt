add_executable(bench_papi speed.c)
target_include_directories(bench_papi PRIVATE ${PROJECT_SOURCE_DIR}/src/compat/papi/include)
target_link_libraries(bench_papi PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(bench_papi papi73)

# run builds this again for the guest; on a machine with a PMU it also runs as it is.
add_executable(bench_papi_instructions instructions.c)
target_link_libraries(bench_papi_instructions PRIVATE papi)
