#ifndef HPL_H
#define HPL_H

#include <mpi.h>

#ifndef F77_INTEGER
#define F77_INTEGER int
#endif

#if defined(NoChange)
#define FORTRAN(lower, upper) lower
#elif defined(UpCase)
#define FORTRAN(lower, upper) upper
#else
#define FORTRAN(lower, upper) lower##_
#endif

double HPL_dlamch(void);
/* Solves a fixed system through all nine BLAS routines, and returns the largest error. */
double HPL_solve(void);
int HPL_packL(void);

#endif
