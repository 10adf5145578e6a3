// Binds the BLAS under the spelling that netlib's defines select: -DHPL_CALL_CBLAS, or the Fortran interface
// with -DAdd_ (the default), -DAdd__, -DNoChange or -DUpCase, and -DF77_INTEGER.
//
// Either way a column-major matrix routine is called as HPL_BLAS(dgemm, DGEMM, arguments).

#pragma once

#include <cstddef>

#ifdef HPL_CALL_CBLAS

#define HPL_BLAS_SYMBOL(lower, upper) cblas_##lower
#define HPL_BLAS(lower, upper, ...) cblas_##lower(kColumnMajor, __VA_ARGS__)

namespace hpl::blas::binding {

using Integer = int;
enum Option : int {
  kColumnMajor = 102,
  kAsIs = 111,
  kTransposed = 112,
  kUpper = 121,
  kLower = 122,
  kNonUnit = 131,
  kUnit = 132,
  kRight = 142
};

extern "C" {
int cblas_idamax(int, const double*, int);
void cblas_dscal(int, double, double*, int);
void cblas_dger(Option, int, int, double, const double*, int, const double*, int, double*, int);
void cblas_dgemv(Option, Option, int, int, double, const double*, int, const double*, int, double, double*,
                 int);
void cblas_dtrsv(Option, Option, Option, Option, int, const double*, int, double*, int);
void cblas_dgemm(Option, Option, Option, int, int, int, double, const double*, int, const double*, int,
                 double, double*, int);
void cblas_dtrsm(Option, Option, Option, Option, Option, int, int, double, const double*, int, double*, int);
}

inline Integer largest_from_zero(Integer n, const double* x) { return cblas_idamax(n, x, 1); }
inline void scale_by(Integer n, double factor, double* x) { cblas_dscal(n, factor, x, 1); }

}  // namespace hpl::blas::binding

#else

#if defined(NoChange)
#define HPL_BLAS_SYMBOL(lower, upper) lower
#elif defined(UpCase)
#define HPL_BLAS_SYMBOL(lower, upper) upper
#else  // Add_ and Add__ agree on names that have no underscore of their own.
#define HPL_BLAS_SYMBOL(lower, upper) lower##_
#endif
#define HPL_BLAS(lower, upper, ...) HPL_BLAS_SYMBOL(lower, upper)(__VA_ARGS__)

namespace hpl::blas::binding {

#ifdef F77_INTEGER
using Integer = F77_INTEGER;
#else
using Integer = int;
#endif
enum Option : char {
  kAsIs = 'N',
  kTransposed = 'T',
  kUpper = 'U',
  kLower = 'L',
  kNonUnit = 'N',
  kUnit = 'U',
  kRight = 'R'
};

// A reference is how Fortran takes a scalar. The length of each character argument follows the others.
using Int = const Integer&;
using Real = const double&;
using Char = const Option&;
using Length = std::size_t;

extern "C" {
Integer HPL_BLAS_SYMBOL(idamax, IDAMAX)(Int, const double*, Int);
void HPL_BLAS_SYMBOL(dscal, DSCAL)(Int, Real, double*, Int);
void HPL_BLAS_SYMBOL(dger, DGER)(Int, Int, Real, const double*, Int, const double*, Int, double*, Int);
void HPL_BLAS_SYMBOL(dgemv, DGEMV)(Char, Int, Int, Real, const double*, Int, const double*, Int, Real,
                                   double*, Int, Length = 1);
void HPL_BLAS_SYMBOL(dtrsv, DTRSV)(Char, Char, Char, Int, const double*, Int, double*, Int, Length = 1,
                                   Length = 1, Length = 1);
void HPL_BLAS_SYMBOL(dgemm, DGEMM)(Char, Char, Int, Int, Int, Real, const double*, Int, const double*, Int,
                                   Real, double*, Int, Length = 1, Length = 1);
void HPL_BLAS_SYMBOL(dtrsm, DTRSM)(Char, Char, Char, Char, Int, Int, Real, const double*, Int, double*, Int,
                                   Length = 1, Length = 1, Length = 1, Length = 1);
}

inline Integer largest_from_zero(Integer n, const double* x) {
  return HPL_BLAS_SYMBOL(idamax, IDAMAX)(n, x, 1) - 1;
}
inline void scale_by(Integer n, double factor, double* x) { HPL_BLAS_SYMBOL(dscal, DSCAL)(n, factor, x, 1); }

}  // namespace hpl::blas::binding

#endif
