# Opens each libsde by its path, so it links to none.
add_executable(bench_sde sde.c)
target_include_directories(bench_sde PRIVATE ${PROJECT_SOURCE_DIR}/src/compat/sde/include)
target_link_libraries(bench_sde PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(bench_sde sde)
