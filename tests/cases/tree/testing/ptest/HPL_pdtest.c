#include <stdio.h>

#include "hpl.h"

/* Like netlib's, it exits 0 even if the check fails. */
int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  double residual = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  residual = (HPL_solve() + HPL_packL()) / HPL_dlamch();
#ifdef SPOIL_THE_RESULT
  residual += 100;
#endif
  if (rank == 0) {
    printf("- The relative machine precision (eps) is taken to be %e\n", HPL_dlamch());
    printf("WR11C2R4 2 2 1 %d 0.01 1.0000e-03\n", ranks);
    printf("||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)= %e ...... %s\n", residual,
           residual < 16 ? "PASSED" : "FAILED");
    printf("0 tests skipped because of illegal input values.\nEnd of Tests.\n");
  }
  MPI_Finalize();
  return 0;
}
