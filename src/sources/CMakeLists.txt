include_directories(SYSTEM ${PFM_INCLUDE_DIR})
ergon_layer(sources ENGINE)
