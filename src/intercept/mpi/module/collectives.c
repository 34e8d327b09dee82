#include "intercept/mpi/module/collectives.h"

static int own_rank(MPI_Comm comm)
{
    int rank = 0;

    erg_mpi.Comm_rank(comm, &rank);
    return rank;
}

static bool is_inter(MPI_Comm comm)
{
    int flag = 0;

    if (comm != erg_mpi.world)
        erg_mpi.Comm_test_inter(comm, &flag);
    return flag;
}

static int peer_count(MPI_Comm comm)
{
    int size = 0;

    (is_inter(comm) ? erg_mpi.Comm_remote_size : erg_mpi.Comm_size)(comm, &size);
    return size;
}

/* In an inter-communicator the root says MPI_ROOT, and the rest of its group MPI_PROC_NULL. */
static bool is_root(int root, MPI_Comm comm)
{
    return root == MPI_ROOT || (root == own_rank(comm) && !is_inter(comm));
}

static bool has_own_block(int root)
{
    return root != MPI_ROOT && root != MPI_PROC_NULL;
}

static MPI_Count block_count(const struct erg_mpi_blocks *blocks, int i)
{
    if (blocks->count_width == sizeof(int))
        return ((const int *)blocks->counts)[i];
    return blocks->count_width ? ((const MPI_Count *)blocks->counts)[i] : blocks->count;
}

static uint64_t block(const struct erg_mpi_blocks *blocks, int i)
{
    return erg_mpi_bytes(block_count(blocks, i), blocks->types ? blocks->types[i] : blocks->type);
}

static uint64_t total(const struct erg_mpi_blocks *blocks, int number)
{
    uint64_t sum = 0;

    if (!blocks->count_width)
        return erg_mpi_bytes(blocks->count * number, blocks->type);
    for (int i = 0; i < number; i++)
        sum += blocks->types ? block(blocks, i) : (uint64_t)block_count(blocks, i);
    return blocks->types ? sum : erg_mpi_bytes(sum, blocks->type);
}

/* The one block that a process has in `single`, or in place among `all`. */
static uint64_t own_block(const struct erg_mpi_blocks *single, const struct erg_mpi_blocks *all,
                          MPI_Comm comm)
{
    return single->buffer == MPI_IN_PLACE ? block(all, own_rank(comm)) : block(single, 0);
}

struct erg_mpi_bytes erg_mpi_both_ways(MPI_Count count, MPI_Datatype type)
{
    uint64_t bytes = erg_mpi_bytes(count, type);

    return (struct erg_mpi_bytes){bytes, bytes};
}

struct erg_mpi_bytes erg_mpi_bcast(MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm)
{
    uint64_t bytes = root == MPI_PROC_NULL ? 0 : erg_mpi_bytes(count, type);

    return is_root(root, comm) ? (struct erg_mpi_bytes){.out = bytes}
                               : (struct erg_mpi_bytes){.in = bytes};
}

struct erg_mpi_bytes erg_mpi_reduce(MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm)
{
    uint64_t bytes = root == MPI_PROC_NULL ? 0 : erg_mpi_bytes(count, type);

    return (struct erg_mpi_bytes){has_own_block(root) ? bytes : 0, is_root(root, comm) ? bytes : 0};
}

struct erg_mpi_bytes erg_mpi_exscan(MPI_Count count, MPI_Datatype type, MPI_Comm comm)
{
    uint64_t bytes = erg_mpi_bytes(count, type);

    return (struct erg_mpi_bytes){bytes, own_rank(comm) == 0 ? 0 : bytes};
}

struct erg_mpi_bytes erg_mpi_reduce_scatter(const struct erg_mpi_blocks *blocks, MPI_Comm comm)
{
    int size = 0;

    erg_mpi.Comm_size(comm, &size);
    return (struct erg_mpi_bytes){total(blocks, size), block(blocks, own_rank(comm))};
}

struct erg_mpi_bytes erg_mpi_gather(const struct erg_mpi_blocks *sent,
                                    const struct erg_mpi_blocks *received, int root, MPI_Comm comm)
{
    return (struct erg_mpi_bytes){has_own_block(root) ? own_block(sent, received, comm) : 0,
                                  is_root(root, comm) ? total(received, peer_count(comm)) : 0};
}

struct erg_mpi_bytes erg_mpi_scatter(const struct erg_mpi_blocks *sent,
                                     const struct erg_mpi_blocks *received, int root, MPI_Comm comm)
{
    return (struct erg_mpi_bytes){is_root(root, comm) ? total(sent, peer_count(comm)) : 0,
                                  has_own_block(root) ? own_block(received, sent, comm) : 0};
}

struct erg_mpi_bytes erg_mpi_allgather(const struct erg_mpi_blocks *sent,
                                       const struct erg_mpi_blocks *received, MPI_Comm comm)
{
    return (struct erg_mpi_bytes){own_block(sent, received, comm),
                                  total(received, peer_count(comm))};
}

struct erg_mpi_bytes erg_mpi_alltoall(const struct erg_mpi_blocks *sent,
                                      const struct erg_mpi_blocks *received, MPI_Comm comm)
{
    int peers = peer_count(comm);
    uint64_t in = total(received, peers);

    return (struct erg_mpi_bytes){sent->buffer == MPI_IN_PLACE ? in : total(sent, peers), in};
}

/* Where a grid ends, a neighbour is MPI_PROC_NULL, and its block does not move. */
static struct erg_mpi_bytes exchange_in_grid(const struct erg_mpi_blocks *sent,
                                             const struct erg_mpi_blocks *received, MPI_Comm comm)
{
    struct erg_mpi_bytes bytes = {0};
    int dimensions = 0, neighbours[2];

    erg_mpi.Cartdim_get(comm, &dimensions);
    for (int i = 0; i < 2 * dimensions; i++) {
        if (i % 2 == 0)
            erg_mpi.Cart_shift(comm, i / 2, 1, &neighbours[0], &neighbours[1]);
        if (neighbours[i % 2] != MPI_PROC_NULL) {
            bytes.out += block(sent, i);
            bytes.in += block(received, i);
        }
    }
    return bytes;
}

struct erg_mpi_bytes erg_mpi_neighbor_alltoall(const struct erg_mpi_blocks *sent,
                                               const struct erg_mpi_blocks *received, MPI_Comm comm)
{
    int topology = MPI_UNDEFINED, sources = 0, destinations = 0, is_weighted;

    erg_mpi.Topo_test(comm, &topology);
    if (topology == MPI_CART)
        return exchange_in_grid(sent, received, comm);
    if (topology == MPI_DIST_GRAPH) {
        erg_mpi.Dist_graph_neighbors_count(comm, &sources, &destinations, &is_weighted);
    } else if (topology == MPI_GRAPH) {
        erg_mpi.Graph_neighbors_count(comm, own_rank(comm), &sources);
        destinations = sources;
    }
    return (struct erg_mpi_bytes){total(sent, destinations), total(received, sources)};
}

struct erg_mpi_bytes erg_mpi_neighbor_allgather(const struct erg_mpi_blocks *sent,
                                                const struct erg_mpi_blocks *received,
                                                MPI_Comm comm)
{
    struct erg_mpi_bytes bytes = erg_mpi_neighbor_alltoall(sent, received, comm);

    /* Every neighbour gets the same block. */
    return (struct erg_mpi_bytes){bytes.out ? block(sent, 0) : 0, bytes.in};
}
