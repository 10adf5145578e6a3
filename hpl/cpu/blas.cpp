// To the BLAS, a row-major matrix is its own transpose in column-major order.

#include "hpl/cpu/blas.h"

#include <algorithm>
#include <utility>

#include "hpl/core/optional_symbol.h"
#include "hpl/cpu/blas_binding.h"

namespace hpl::blas {

using namespace binding;

namespace {

Integer narrow(Index value) { return static_cast<Integer>(value); }
Option form(MatrixView a) { return a.row_major() ? kTransposed : kAsIs; }

}  // namespace

Index largest_magnitude(const double* x, Index count) {
  // A faulty library must fail the residual check, and not send the solver outside its arrays.
  return std::clamp<Index>(largest_from_zero(narrow(count), x), 0, count - 1);
}

void scale(double* x, Index count, double factor) { scale_by(narrow(count), factor, x); }

void subtract_outer_product(const double* x, const double* y, MatrixView a) {
  HPL_BLAS(dger, DGER, narrow(a.rows), narrow(a.cols), -1.0, x, 1, y, 1, a.data, narrow(a.stride));
}

void subtract_vector_product(MatrixView a, const double* x, double* y) {
  HPL_BLAS(dgemv, DGEMV, kTransposed, narrow(a.cols), narrow(a.rows), -1.0, a.data, narrow(a.stride), x, 1,
           1.0, y, 1);
}

void solve_upper(MatrixView u, double* x) {
  HPL_BLAS(dtrsv, DTRSV, kLower, kTransposed, kNonUnit, narrow(u.rows), u.data, narrow(u.stride), x, 1);
}

void multiply(double alpha, MatrixView a, MatrixView b, double beta, MatrixView c) {
  const BlasProduct p = BlasProduct::of(a, b, c);
  HPL_BLAS(dgemm, DGEMM, form(p.a), form(p.b), narrow(p.c.rows), narrow(p.c.cols), narrow(p.a.cols), alpha,
           p.a.data, narrow(p.a.stride), p.b.data, narrow(p.b.stride), beta, p.c.data, narrow(p.c.stride));
}

void solve_lower(MatrixView l, MatrixView b) {
  HPL_BLAS(dtrsm, DTRSM, kRight, kUpper, kAsIs, kUnit, narrow(b.cols), narrow(b.rows), 1.0, l.data,
           narrow(l.stride), b.data, narrow(b.stride));
}

std::string name() {
  if (const auto describe = optional_symbol<const char*()>("openblas_get_config")) return describe();
  Dl_info library{};
  const bool found = dladdr(reinterpret_cast<void*>(&HPL_BLAS_SYMBOL(dgemm, DGEMM)), &library) != 0;
  return found ? library.dli_fname : "linked statically";
}

BorrowedThreads::BorrowedThreads() {
  for (const auto& [getter, setter] : {std::pair{"openblas_get_num_threads", "openblas_set_num_threads"},
                                       std::pair{"MKL_Get_Max_Threads", "MKL_Set_Num_Threads"}}) {
    const auto get_threads = optional_symbol<int()>(getter);
    set_threads_ = get_threads ? optional_symbol<void(int)>(setter) : nullptr;
    if (!set_threads_) continue;
    count_ = std::max(1, get_threads());
    confine_this_thread();
    break;
  }
}

void BorrowedThreads::confine_this_thread() const { set_threads_(1); }

BorrowedThreads::~BorrowedThreads() {
  if (set_threads_) set_threads_(count_);
}

}  // namespace hpl::blas
