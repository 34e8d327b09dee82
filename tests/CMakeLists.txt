find_library(CMOCKA_LIBRARY cmocka REQUIRED)
# The distribution's Python comes first: it is the one that has pytest and mpi4py.
find_program(ERGON_PYTHON python3 HINTS /usr/bin REQUIRED)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

# ergon_program(NAME SOURCES... [LIBRARIES ...]): a program that tests run, as tests/NAME.
function(ergon_program name)
  cmake_parse_arguments(arg "" "" LIBRARIES ${ARGN})
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} Threads::Threads m)
endfunction()

# ergon_unit_test(NAME SOURCES... [LIBRARIES ...]): a cmocka program.
function(ergon_unit_test name)
  ergon_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ${CMOCKA_LIBRARY})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

ergon_add_subdirectories()

# Each test_*.py is a test. One named test_long_*.py runs only under scripts/test --long.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(script IN LISTS scripts)
  add_test(NAME ${script} COMMAND ${ERGON_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${script}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${script} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "TEST_BUILD=${PROJECT_BINARY_DIR};TEST_SANITIZE=${ERGON_SANITIZE}")
  if(script MATCHES "test_long_")
    set_tests_properties(${script} PROPERTIES LABELS long TIMEOUT 3600)
  endif()
endforeach()
