ergon_unit_test(hardware_api hardware_api.c LIBRARIES ergon ${CMAKE_DL_LIBS})
# The test's own sched_setaffinity must be the one that hwloc calls.
set_target_properties(hardware_api PROPERTIES ENABLE_EXPORTS ON)
ergon_unit_test(hardware_parts hardware_parts.c LIBRARIES ergon)
