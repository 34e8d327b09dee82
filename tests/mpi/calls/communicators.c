/* Two ranks. MPI's own messages inside these calls are not the program's. */
#include "check.h"

#define MAKES(...) (CALLS(__VA_ARGS__, &made), CALLS(Comm_free, &made))

void communicators(void)
{
    const int peer = 1 - rank, one = 1;
    MPI_Comm made, parent;
    MPI_Request request;
    MPI_Group group;
    MPI_Info info;

    MPI_Comm_group(WORLD, &group);
    MPI_Info_create(&info);
    MAKES(Comm_create, WORLD, group);
    MAKES(Comm_create_group, WORLD, group, 0);
    MAKES(Comm_dup_with_info, WORLD, info);
    MAKES(Comm_split, WORLD, rank, 0);
    MAKES(Comm_split_type, WORLD, MPI_COMM_TYPE_SHARED, 0, info);
    MAKES(Graph_create, WORLD, 2, (int[]){1, 2}, (int[]){1, 0}, 0);
    MAKES(Dist_graph_create, WORLD, 1, &rank, &one, &peer, &one, info, 0);
    MAKES(Dist_graph_create_adjacent, WORLD, 1, &peer, &one, 1, &peer, &one, info, 0);
    CALLS(Cart_create, WORLD, 1, &ranks, &one, 0, &parent);
    MAKES(Cart_sub, parent, &one);
    MPI_Comm_free(&parent);
    CALLS(Intercomm_create, MPI_COMM_SELF, 0, WORLD, peer, 0, &parent);
    MAKES(Intercomm_merge, parent, rank);
    MPI_Comm_free(&parent);
    CALLS(Comm_idup, WORLD, &made, &request);
    CALLS(Wait, &request, MPI_STATUS_IGNORE);
    CALLS(Comm_set_info, made, info);
    MPI_Comm_free(&made);
    CALLS(Comm_dup, WORLD, &made);
    CALLS(Comm_disconnect, &made);
    MPI_Info_free(&info);
    MPI_Group_free(&group);
}
