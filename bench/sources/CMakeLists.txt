add_executable(bench_sources sources.c)
target_link_libraries(bench_sources PRIVATE ergon_engine m)
