ergon_unit_test(hardware_api hardware_api.c LIBRARIES ergon ${CMAKE_DL_LIBS})
# The test's own sched_setaffinity must be the one that hwloc calls.
set_target_properties(hardware_api PROPERTIES ENABLE_EXPORTS ON)
ergon_unit_test(hardware_parts hardware_parts.c LIBRARIES ergon)
ergon_unit_test(papi_devices papi_devices.c LIBRARIES papi ergon)

add_library(hooked SHARED hooked.c)
target_link_libraries(hooked PRIVATE sde)
add_library(crashes SHARED crashes.c)
set_target_properties(hooked crashes PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
ergon_program(needs_hooked needs_hooked.c LIBRARIES hooked)
ergon_program(in_container in_container.c)
ergon_program(binds binds.c)
