add_executable(bench_counters counters.c)
target_link_libraries(bench_counters PRIVATE ergon)
