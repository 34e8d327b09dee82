set(prefix ${PROJECT_BINARY_DIR}/${ERGON_PAPI_PREFIX})

file(GLOB interfaces include/*)
foreach(interface IN LISTS interfaces)
  configure_file(${interface} ${prefix}/include/ COPYONLY)
endforeach()
configure_file(sde.pc ${prefix}/lib/pkgconfig/ COPYONLY)
install(FILES ${interfaces} DESTINATION ${ERGON_PAPI_PREFIX}/include)
install(FILES sde.pc DESTINATION ${ERGON_PAPI_PREFIX}/lib/pkgconfig)

# libsde.so, upstream's soname, is a link to Debian's libsde.so.1. The loader sees that they are
# one file, so a process that asks for both has one registry.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(sde_base STATIC $<TARGET_OBJECTS:ergon_base>) # an archive gives only what is used
add_library(sde SHARED ${sources})
target_include_directories(sde PUBLIC include)
target_compile_options(sde PRIVATE -fno-plt -falign-functions=64)
target_link_libraries(sde PRIVATE sde_base Threads::Threads ${CMAKE_DL_LIBS})
# Thread, fork and exit handlers point into the library, so it is never unloaded.
target_link_options(sde PRIVATE LINKER:-z,nodelete LINKER:-z,now LINKER:--gc-sections)
set_target_properties(sde PROPERTIES SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${prefix}/lib
                      INSTALL_RPATH "")
ergon_version_script(sde libsde.map)
install(TARGETS sde LIBRARY DESTINATION ${ERGON_PAPI_PREFIX}/lib)
