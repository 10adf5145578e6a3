#include "hpl.h"

typedef const F77_INTEGER* Int;
typedef const double* In;
typedef const char* Flag;

#ifdef HPL_CALL_CBLAS
void cblas_dgemm(int, int, int, int, int, int, double, In, int, In, int, double, double*, int);
#endif
F77_INTEGER FORTRAN(idamax, IDAMAX)(Int, In, Int);
void FORTRAN(dcopy, DCOPY)(Int, In, Int, double*, Int);
void FORTRAN(daxpy, DAXPY)(Int, In, In, Int, double*, Int);
void FORTRAN(dscal, DSCAL)(Int, In, double*, Int);
void FORTRAN(dgemv, DGEMV)(Flag, Int, Int, In, In, Int, In, Int, In, double*, Int);
void FORTRAN(dger, DGER)(Int, Int, In, In, Int, In, Int, double*, Int);
void FORTRAN(dtrsv, DTRSV)(Flag, Flag, Flag, Int, In, Int, double*, Int);
void FORTRAN(dgemm, DGEMM)(Flag, Flag, Int, Int, Int, In, In, Int, In, Int, In, double*, Int);
void FORTRAN(dtrsm, DTRSM)(Flag, Flag, Flag, Flag, Int, Int, In, In, Int, double*, Int);

double HPL_solve(void) {
  /* Side by side, so that a BLAS which reads 64 bits gets wrong sizes. */
  const F77_INTEGER sizes[] = {2, 1, -1};
  Int two = &sizes[0];
  Int one = &sizes[1];
  const double plus = 1;
  const double minus = -1;
  const double pivot = 0.25;
  const double original[] = {4, 2, 1, 3};
  const double b[] = {6, 8};
  double a[] = {4, 2, 1, 3};
  double x[] = {0, 0};
  double r[] = {0, 0};
  F77_INTEGER largest = 0;

  FORTRAN(dscal, DSCAL)(one, &pivot, &a[1], one);
  FORTRAN(dger, DGER)(one, one, &minus, &a[1], one, &a[2], one, &a[3], two);
  FORTRAN(dcopy, DCOPY)(two, b, one, x, one);
  FORTRAN(dtrsm, DTRSM)("L", "L", "N", "U", two, one, &plus, a, two, x, two);
  FORTRAN(dtrsv, DTRSV)("U", "N", "N", two, a, two, x, one);

  /* Twice A x - b, by two routes. */
  FORTRAN(dgemv, DGEMV)("N", two, two, &plus, original, two, x, one, &plus, r, one);
#ifdef HPL_CALL_CBLAS
  cblas_dgemm(102, 111, 111, 2, 1, 2, plus, original, 2, x, 2, plus, r, 2);
#else
  FORTRAN(dgemm, DGEMM)("N", "N", two, one, two, &plus, original, two, x, two, &plus, r, two);
#endif
  FORTRAN(daxpy, DAXPY)(two, &minus, b, one, r, one);
  FORTRAN(daxpy, DAXPY)(two, &minus, b, one, r, one);
  largest = FORTRAN(idamax, IDAMAX)(two, r, one);
  return largest < 1 || x[0] != 1 ? 1 : r[largest - 1] * r[largest - 1];
}
