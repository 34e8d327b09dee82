ergon_unit_test(formula_test formula_test.c LIBRARIES ergon_engine)

ergon_program(metrics_probe probe.c LIBRARIES ergon_engine)
target_link_options(metrics_probe PRIVATE LINKER:--wrap=erg_cpu_model)

find_library(PFM_LIBRARY pfm REQUIRED)
ergon_program(pfm_encode pfm_encode.c LIBRARIES ${PFM_LIBRARY})

ergon_program(faulting faulting.c LIBRARIES ergon)
