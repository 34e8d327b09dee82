/* A stand-in for MPI, such as serial builds of LAMMPS and MUMPS bring. Its handles are its own. */
#include <stdio.h>

__attribute__((constructor)) static void greet(void)
{
    puts("the stand-in was loaded");
}

int MPI_Init(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    return 0;
}

int MPI_Allreduce(const int *from, int *to, int count, int type, int op, int comm)
{
    *to = *from + count + type + op + comm;
    return 0;
}

int MPI_Finalize(void)
{
    return 0;
}
