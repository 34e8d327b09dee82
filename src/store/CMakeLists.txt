find_package(SQLite3 REQUIRED)

ergon_layer(store)
target_link_libraries(ergon_store PUBLIC SQLite::SQLite3)
