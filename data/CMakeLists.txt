file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/ergon)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/metrics ${PROJECT_BINARY_DIR}/share/ergon/metrics
     SYMBOLIC)
install(DIRECTORY metrics DESTINATION share/ergon FILES_MATCHING PATTERN *.metrics)
