set(prefix ${PROJECT_BINARY_DIR}/${ERGON_PAPI_PREFIX})
file(MAKE_DIRECTORY ${prefix}/include ${prefix}/lib/pkgconfig)

file(GLOB headers include/*.h)
foreach(header IN LISTS headers)
  configure_file(${header} ${prefix}/include/ COPYONLY)
endforeach()
include(FortranIncludes.cmake)
ergon_write_fortran_includes(${prefix}/include ${headers})
install(FILES ${headers} ${prefix}/include/fpapi.h ${prefix}/include/f77papi.h
              ${prefix}/include/f90papi.h DESTINATION ${ERGON_PAPI_PREFIX}/include)

configure_file(papi.pc ${prefix}/lib/pkgconfig/ COPYONLY)
install(FILES papi.pc DESTINATION ${ERGON_PAPI_PREFIX}/lib/pkgconfig)

# Only abi.c depends on the release of PAPI; the rest is written to the newest one's types.
file(GLOB sources CONFIGURE_DEPENDS *.c fortran/*.c regions/*.c)
list(FILTER sources EXCLUDE REGEX "/abi\\.c$")
add_library(ergon_papi OBJECT ${sources})
target_include_directories(ergon_papi PUBLIC include)
target_include_directories(ergon_papi SYSTEM PRIVATE ${PFM_INCLUDE_DIR})
target_compile_options(ergon_papi PRIVATE -fvisibility=hidden -fno-plt)
target_compile_definitions(ergon_papi PRIVATE ERG_PAPI_ENGINE_VERSION="${PROJECT_VERSION}")

function(add_papi_library target minor name)
  add_library(${target} SHARED abi.c $<TARGET_OBJECTS:ergon_papi>)
  target_compile_definitions(${target} PRIVATE ERGON_PAPI_MINOR=${minor})
  target_compile_options(${target} PRIVATE -fvisibility=hidden)
  target_include_directories(${target} PUBLIC include)
  target_link_libraries(${target} PRIVATE ergon Threads::Threads)
  # Signal, fork and exit handlers point into the library, so it is never unloaded.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:-z,now
                      LINKER:-Bsymbolic-functions)
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY ${prefix}/lib
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../../..")
  install(TARGETS ${target} LIBRARY DESTINATION ${ERGON_PAPI_PREFIX}/lib)
endfunction()

foreach(minor RANGE 3)
  add_papi_library(papi7${minor} ${minor} libpapi.so.7.${minor})
endforeach()
add_library(papi ALIAS papi73)

# For builds that name libpapi.a and so set no run path. A real archive would put a second engine
# into the process, so it is a linker script that names a library without a soname: the program
# then records that library's path.
add_papi_library(papi_by_path 3 libpapi-by-path.so)
set_target_properties(papi_by_path PROPERTIES NO_SONAME ON)
file(CONFIGURE OUTPUT ${prefix}/lib/libpapi.a CONTENT "INPUT(libpapi-by-path.so)\n")

# Cross linkers ignore run paths, and look for libergon only where -rpath-link points.
file(CREATE_LINK ../../../libergon.so.0 ${prefix}/lib/libergon.so.0 SYMBOLIC)
file(CREATE_LINK libpapi.so.7.3 ${prefix}/lib/libpapi.so SYMBOLIC)
install(FILES ${prefix}/lib/libpapi.a ${prefix}/lib/libpapi.so ${prefix}/lib/libergon.so.0
        DESTINATION ${ERGON_PAPI_PREFIX}/lib)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/utils/CMakeLists.txt)
  add_subdirectory(utils)
endif()
