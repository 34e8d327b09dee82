# Finds an MPI of each ABI. FindMPI would find only one. Sets, for every folder:
#   ERGON_MPI_ABIS            those found, of openmpi and mpich
#   ERGON_MPI_<abi>_COMPILER  its C compiler
#   ERGON_MPI_<abi>_INCLUDES  the folders of its mpi.h
include_guard(GLOBAL)

set(ERGON_MPI_COMPILERS "" CACHE STRING
    "MPI C compilers to build for, separated by semicolons; empty searches, and none builds for none")

# Sets abi, which is empty for an MPI of neither ABI, and includes.
function(ergon_inspect_mpi compiler)
  set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/mpi_probe.c)
  file(WRITE ${probe} "#include <mpi.h>
#if MPI_VERSION < 3 || defined MPI_ABI_VERSION
#elif defined OPEN_MPI
ergon_abi_openmpi
#elif defined MPICH_VERSION
ergon_abi_mpich
#endif
")
  execute_process(COMMAND ${compiler} -E ${probe} OUTPUT_VARIABLE text ERROR_QUIET)
  string(REGEX MATCH "ergon_abi_([a-z]+)" ignored "${text}")
  set(abi "${CMAKE_MATCH_1}" PARENT_SCOPE)
  string(REGEX MATCHALL "\"[^\"\n]*/mpi[a-z_]*\\.h\"" includes "${text}")
  list(TRANSFORM includes REPLACE "^\"(.*)/[^/]*$" "\\1")
  list(REMOVE_DUPLICATES includes)
  set(includes ${includes} PARENT_SCOPE)
endfunction()

function(ergon_find_mpis)
  set(names ${ERGON_MPI_COMPILERS})
  if(NOT names AND NOT CMAKE_CROSSCOMPILING)
    set(names ${MPI_C_COMPILER} $ENV{MPICC} mpicc mpicc.openmpi mpicc.mpich)
  endif()
  list(REMOVE_ITEM names none)
  set(found "")
  foreach(name IN LISTS names)
    unset(compiler CACHE)
    find_program(compiler ${name})
    set(abi "")
    if(compiler)
      ergon_inspect_mpi(${compiler})
    endif()
    if(abi AND NOT abi IN_LIST found)
      list(APPEND found ${abi})
      set(ERGON_MPI_${abi}_COMPILER ${compiler} CACHE INTERNAL "")
      set(ERGON_MPI_${abi}_INCLUDES ${includes} CACHE INTERNAL "")
    elseif(NOT abi AND ERGON_MPI_COMPILERS)
      message(FATAL_ERROR "ERGON_MPI_COMPILERS names ${name}, which was not found, or is not the C "
                          "compiler of an MPI 3 or later with Open MPI's or MPICH's ABI")
    endif()
  endforeach()
  unset(compiler CACHE)
  set(ERGON_MPI_ABIS "${found}" CACHE INTERNAL "")
  set(titles "Open MPI" MPICH)
  set(abis openmpi mpich)
  foreach(title abi IN ZIP_LISTS titles abis)
    string(REGEX MATCH ${abi} has "${found}")
    ergon_feature("${title} profiling" "${has}" "name its mpicc in ERGON_MPI_COMPILERS")
  endforeach()
endfunction()

# Makes the target MPI::<abi>_<language>, for tests and benchmarks, if that MPI has such a compiler.
function(ergon_mpi_flags abi language)
  set(names_C mpicc)
  set(names_CXX mpicxx)
  set(names_Fortran mpif90)
  string(REGEX REPLACE "mpicc([^/]*)$" "${names_${language}}\\1" compiler
         ${ERGON_MPI_${abi}_COMPILER})
  execute_process(COMMAND ${compiler} -show OUTPUT_VARIABLE shown RESULT_VARIABLE failed ERROR_QUIET)
  if(failed OR NOT CMAKE_${language}_COMPILER_LOADED)
    return()
  endif()
  separate_arguments(libraries UNIX_COMMAND "${shown}")
  set(includes ${libraries})
  list(FILTER includes INCLUDE REGEX "^-I")
  list(TRANSFORM includes REPLACE "^-I" "")
  list(FILTER libraries INCLUDE REGEX "^-(l|L|Wl,)")
  add_library(MPI::${abi}_${language} INTERFACE IMPORTED GLOBAL)
  foreach(folder IN LISTS includes)
    if(EXISTS ${folder})
      target_include_directories(MPI::${abi}_${language} INTERFACE ${folder})
    endif()
  endforeach()
  target_link_libraries(MPI::${abi}_${language} INTERFACE ${libraries})
endfunction()

ergon_find_mpis()
if(ERGON_TESTS OR ERGON_BENCH)
  foreach(abi IN LISTS ERGON_MPI_ABIS)
    foreach(language C CXX Fortran)
      ergon_mpi_flags(${abi} ${language})
    endforeach()
  endforeach()
endif()
