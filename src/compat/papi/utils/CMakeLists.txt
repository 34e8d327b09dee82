set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${ERGON_PAPI_PREFIX}/bin)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")

add_library(ergon_papi_utility STATIC cost.c events.c utility.c)
target_link_libraries(ergon_papi_utility PUBLIC papi ergon m)

add_custom_target(papi_utilities)
file(GLOB programs CONFIGURE_DEPENDS papi_*.c)
foreach(source IN LISTS programs)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ergon_papi_utility)
  add_dependencies(papi_utilities ${name})
  install(TARGETS ${name} RUNTIME DESTINATION ${ERGON_PAPI_PREFIX}/bin)
endforeach()

target_sources(papi_native_avail PRIVATE sde_hooks.c)
target_link_libraries(papi_native_avail PRIVATE sde ${CMAKE_DL_LIBS})
