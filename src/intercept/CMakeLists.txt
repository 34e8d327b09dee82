# ergon_private_library(TARGET): a library in lib/ergon that uses libergon.
function(ergon_private_library target)
  target_link_libraries(${target} PRIVATE ergon ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:-z,now)
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ergon INSTALL_RPATH "$ORIGIN;$ORIGIN/..")
  install(TARGETS ${target} LIBRARY DESTINATION lib/ergon)
endfunction()

# What `ergon run` preloads. It needs no MPI, neither to build nor to load. RTLD_NEXT means "after
# the object that asks", so it has its own copy of loaded.c.
file(GLOB sources CONFIGURE_DEPENDS mpi/preload/*.c process/*.c)
add_library(ergon_preload SHARED ${sources} ../base/loaded.c)
set_target_properties(ergon_preload PROPERTIES OUTPUT_NAME ergon-preload)
ergon_private_library(ergon_preload)
ergon_version_script(ergon_preload preload.map)
# Hundreds of jumps, in which a sanitizer has nothing to find.
set_source_files_properties(mpi/preload/entries.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)

# A module for each MPI. It takes only types and constants from it, and links no libmpi, so that it
# serves every library with that ABI.
include(Mpi)
file(GLOB sources CONFIGURE_DEPENDS mpi/module/*.c)
foreach(abi IN LISTS ERGON_MPI_ABIS)
  add_library(ergon_mpi_${abi} MODULE ${sources})
  set_target_properties(ergon_mpi_${abi} PROPERTIES PREFIX "" OUTPUT_NAME mpi-${abi})
  target_include_directories(ergon_mpi_${abi} SYSTEM PRIVATE ${ERGON_MPI_${abi}_INCLUDES})
  target_link_libraries(ergon_mpi_${abi} PRIVATE ergon_preload Threads::Threads)
  ergon_private_library(ergon_mpi_${abi})
  ergon_version_script(ergon_mpi_${abi} mpi/module/module.map)
endforeach()
