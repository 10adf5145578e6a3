#include "hpl.h"

int HPL_packL(void) {
#ifndef HPL_NO_MPI_DATATYPE
#ifdef OLD_MPI_CALLS
  MPI_Aint address = 0;
  return MPI_Address(&address, &address);
#endif
#endif
  return MPI_SUCCESS;
}
