// The host BLAS, under whichever spelling netlib's defines select. Only routines that netlib's HPL also
// calls are used, so a library that links with one links with the other.

#pragma once

#include <string>

#include "hpl/core/matrix_view.h"

namespace hpl::blas {

/// The place of the first value of largest magnitude, from 0. `count` is positive.
Index largest_magnitude(const double* x, Index count);
void scale(double* x, Index count, double factor);
/// A -= x y^T, for a column-major A.
void subtract_outer_product(const double* x, const double* y, MatrixView a);
/// y -= A x, for a row-major A.
void subtract_vector_product(MatrixView a, const double* x, double* y);
/// x = U^-1 x, for a row-major upper triangle.
void solve_upper(MatrixView u, double* x);
/// C = alpha A B + beta C, in any layouts.
void multiply(double alpha, MatrixView a, MatrixView b, double beta, MatrixView c);
/// B = L^-1 B, for a unit lower triangle; both row-major.
void solve_lower(MatrixView l, MatrixView b);

/// The library's own description, or else its file.
std::string name();

/// Makes the library single-threaded while it lives, so that the solver can run calls side by side on as
/// many threads of its own. A library that offers no such control keeps its threads, and `count` is 1.
class BorrowedThreads {
 public:
  BorrowedThreads();
  BorrowedThreads(const BorrowedThreads&) = delete;
  BorrowedThreads& operator=(const BorrowedThreads&) = delete;
  ~BorrowedThreads();

  bool borrowed() const { return set_threads_ != nullptr; }
  int count() const { return count_; }
  /// Each of the solver's threads must call this: an OpenMP library keeps the setting per thread.
  void confine_this_thread() const;

 private:
  void (*set_threads_)(int) = nullptr;
  int count_ = 1;
};

}  // namespace hpl::blas
