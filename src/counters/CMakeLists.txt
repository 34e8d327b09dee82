# Only the header is needed to build: the library is opened at run time.
find_path(PFM_INCLUDE_DIR perfmon/pfmlib.h DOC "libpfm4's headers (libpfm4-dev)" REQUIRED)
include_directories(SYSTEM ${PFM_INCLUDE_DIR})
ergon_layer(counters ENGINE)
