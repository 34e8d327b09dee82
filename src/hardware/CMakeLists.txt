# Only hwloc's header is needed: the library is opened at run time.
include(CheckCSourceCompiles)
find_path(HWLOC_INCLUDE_DIR hwloc.h)
if(HWLOC_INCLUDE_DIR)
  set(CMAKE_REQUIRED_INCLUDES ${HWLOC_INCLUDE_DIR})
  check_c_source_compiles("#include <hwloc.h>
    int main(void) { return HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST + HWLOC_OBJ_OSDEV_COPROC; }"
    ERGON_HAVE_HWLOC)
endif()
ergon_feature("Topology (hwloc)" "${ERGON_HAVE_HWLOC}" "hwloc.h 2.1 or later was not found")

file(GLOB sources CONFIGURE_DEPENDS *.c hwloc/*.c)
add_library(ergon_hardware OBJECT)
if(ERGON_HAVE_HWLOC)
  list(FILTER sources EXCLUDE REGEX "/no_hwloc\\.c$")
  target_include_directories(ergon_hardware SYSTEM PRIVATE ${HWLOC_INCLUDE_DIR})
else()
  list(FILTER sources EXCLUDE REGEX "/hwloc/[^/]*$")
endif()
target_sources(ergon_hardware PRIVATE ${sources})
set_property(GLOBAL APPEND PROPERTY ERGON_ENGINE_OBJECTS $<TARGET_OBJECTS:ergon_hardware>)

if(ERGON_TOOLS)
  find_library(JANSSON_LIBRARY jansson REQUIRED)
  add_library(ergon_hardware_json STATIC json/json.c)
  target_link_libraries(ergon_hardware_json PUBLIC ergon_engine ${JANSSON_LIBRARY})
endif()
