ergon_add_subdirectories()
