/* Two ranks. MPI-IO communicates inside its calls, and none of that may be counted. */
#include <stdlib.h>

#include "check.h"

static MPI_File file;
static MPI_Request request;

#define AND_WAIT(call) ((call), CALLS(Wait, &request, MPI_STATUS_IGNORE))

/* The ROMIO inside Open MPI 4.1 lacks the non-blocking collective accesses, and crashes. */
#define UNLESS_ROMIO(call) (getenv("OMPI_MCA_io") ? (void)0 : AND_WAIT(call))

/* w and r are the bytes that one int writes and reads. */
#define ACCESSES(verb, data, w, r, status)                                                       \
    MOVES(1 * (w), 1 * (r), File_##verb, file, data, 1, MPI_INT, status);                        \
    MOVES(2 * (w), 2 * (r), File_##verb##_all, file, data, 2, MPI_INT, status);                  \
    MOVES(3 * (w), 3 * (r), File_##verb##_at, file, 8, data, 3, MPI_INT, status);                \
    MOVES(4 * (w), 4 * (r), File_##verb##_at_all, file, 8, data, 4, MPI_INT, status);            \
    MOVES(5 * (w), 5 * (r), File_##verb##_shared, file, data, 5, MPI_INT, status);               \
    MOVES(6 * (w), 6 * (r), File_##verb##_ordered, file, data, 6, MPI_INT, status);              \
    AND_WAIT(MOVES(7 * (w), 7 * (r), File_i##verb, file, data, 7, MPI_INT, &request));           \
    UNLESS_ROMIO(MOVES(8 * (w), 8 * (r), File_i##verb##_all, file, data, 8, MPI_INT, &request)); \
    AND_WAIT(MOVES(9 * (w), 9 * (r), File_i##verb##_at, file, 8, data, 9, MPI_INT, &request));   \
    UNLESS_ROMIO(                                                                                \
        MOVES(2 * (w), 2 * (r), File_i##verb##_at_all, file, 8, data, 2, MPI_INT, &request));    \
    AND_WAIT(MOVES(3 * (w), 3 * (r), File_i##verb##_shared, file, data, 3, MPI_INT, &request));  \
    MOVES(4 * (w), 4 * (r), File_##verb##_all_begin, file, data, 4, MPI_INT);                    \
    CALLS(File_##verb##_all_end, file, data, status);                                            \
    MOVES(5 * (w), 5 * (r), File_##verb##_at_all_begin, file, 8, data, 5, MPI_INT);              \
    CALLS(File_##verb##_at_all_end, file, data, status);                                         \
    MOVES(6 * (w), 6 * (r), File_##verb##_ordered_begin, file, data, 6, MPI_INT);                \
    CALLS(File_##verb##_ordered_end, file, data, status);                                        \
    CALLS(File_##verb##_at, file, 0, data, 0, MPI_INT, status)

static void queries(void)
{
    char representation[MPI_MAX_DATAREP_STRING];
    MPI_Datatype type, file_type;
    MPI_Offset offset;
    MPI_Aint extent;
    MPI_Group group;
    MPI_Info info;
    int number;

    CALLS(File_get_amode, file, &number);
    CALLS(File_set_atomicity, file, 0);
    CALLS(File_get_atomicity, file, &number);
    CALLS(File_get_byte_offset, file, 0, &offset);
    CALLS(File_get_position, file, &offset);
    CALLS(File_get_position_shared, file, &offset);
    CALLS(File_get_size, file, &offset);
    CALLS(File_get_type_extent, file, MPI_INT, &extent);
    CALLS(File_get_view, file, &offset, &type, &file_type, representation);
    CALLS(File_get_group, file, &group);
    CALLS(File_get_info, file, &info);
    CALLS(File_set_info, file, info);
    MPI_Group_free(&group);
    MPI_Info_free(&info);
}

void files(void)
{
    MPI_Status status;

    CALLS(File_open, WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    CALLS(File_preallocate, file, 100);
    CALLS(File_set_size, file, 2000);
    CALLS(File_set_view, file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
    ACCESSES(write, out, 4, 0, MPI_STATUS_IGNORE);
    CALLS(File_sync, file);
    CALLS(File_seek, file, 0, MPI_SEEK_SET);
    CALLS(File_seek_shared, file, 0, MPI_SEEK_SET);
    ACCESSES(read, in, 0, 4, &status);
    MOVES(0, 40, File_read_at, file, 1960, in, 99, MPI_INT, MPI_STATUS_IGNORE); /* up to the end */
    queries();
    CALLS(File_close, &file);
    MPI_Barrier(WORLD);
    if (rank == 0)
        CALLS(File_delete, "data", MPI_INFO_NULL);
}
