ergon_program(source_driver source_driver.c LIBRARIES ergon_engine)
ergon_unit_test(source_parts source_parts.c LIBRARIES ergon_engine)
ergon_unit_test(source_kernel source_kernel.c LIBRARIES ergon_engine)
ergon_program(source_papi source_papi.c LIBRARIES papi ergon)
ergon_program(energy_user energy_user.c LIBRARIES ergon)
if(ERGON_TOOLS)
  ergon_unit_test(source_series source_series.c ${PROJECT_SOURCE_DIR}/src/collect/series.c
                  LIBRARIES ergon_store ergon_engine)
endif()

# The sources that need a vendor's headers, built against stand-ins.
set(sources ${PROJECT_SOURCE_DIR}/src/sources)
ergon_program(source_driver_retired source_driver.c retired_sources.c ${sources}/node_energy.c
              ${sources}/retired/micaccess.c ${sources}/retired/emon.c LIBRARIES ergon_engine)
target_include_directories(source_driver_retired PRIVATE fakes/micaccess fakes/emon)
target_compile_definitions(source_driver_retired PRIVATE ERG_HAVE_MICACCESS ERG_HAVE_EMON)

add_library(scif MODULE fakes/micaccess/scif.c)
add_library(MicAccessSDK MODULE fakes/micaccess/sdk.c)
set_target_properties(scif MicAccessSDK PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/mpss)
