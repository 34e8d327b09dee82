file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(ergon_doctor STATIC ${sources})
target_link_libraries(ergon_doctor PUBLIC ergon_engine)
