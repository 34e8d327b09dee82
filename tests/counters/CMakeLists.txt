ergon_unit_test(counters_perf perf_test.c LIBRARIES ergon_engine)
