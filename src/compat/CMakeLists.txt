# The folder below the prefix that is laid out like a PAPI install; libsde shares it.
set(ERGON_PAPI_PREFIX lib/ergon/papi)
ergon_add_subdirectories()
