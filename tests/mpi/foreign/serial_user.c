#include <stddef.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Allreduce(const int *from, int *to, int count, int type, int op, int comm);
int MPI_Finalize(void);

int work(void)
{
    int one = 1, sum = 0;

    return MPI_Init(NULL, NULL) || MPI_Allreduce(&one, &sum, 2, 3, 4, 5) || sum != 15 ||
           MPI_Finalize();
}
