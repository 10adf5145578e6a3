// A window on a dense matrix in host or device memory. It owns nothing.

#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define HPL_HOST_DEVICE __host__ __device__
#else
#define HPL_HOST_DEVICE
#endif

namespace hpl {

using Index = std::int64_t;

HPL_HOST_DEVICE constexpr Index divide_up(Index value, Index unit) { return (value + unit - 1) / unit; }
HPL_HOST_DEVICE constexpr Index round_up(Index value, Index unit) { return divide_up(value, unit) * unit; }

/// The indices from `begin` up to, but without, `end`.
struct Range {
  Index begin = 0;
  Index end = 0;

  Index size() const { return end - begin; }
  bool empty() const { return end <= begin; }
};

enum class Layout { kRowMajor, kColumnMajor };

struct MatrixView {
  double* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index stride = 1;  ///< Between rows if row-major, else between columns.
  Layout layout = Layout::kRowMajor;

  HPL_HOST_DEVICE bool row_major() const { return layout == Layout::kRowMajor; }
  HPL_HOST_DEVICE Index offset(Index row, Index col) const {
    return row_major() ? row * stride + col : row + col * stride;
  }
  HPL_HOST_DEVICE double& operator()(Index row, Index col) const { return data[offset(row, col)]; }

  bool empty() const { return rows == 0 || cols == 0; }
  MatrixView block(Range row_range, Range col_range) const {
    return {data + offset(row_range.begin, col_range.begin), row_range.size(), col_range.size(), stride,
            layout};
  }
  MatrixView row_block(Range range) const { return block(range, {0, cols}); }
  MatrixView col_block(Range range) const { return block({0, rows}, range); }
  MatrixView transposed() const {
    return {data, cols, rows, stride, row_major() ? Layout::kColumnMajor : Layout::kRowMajor};
  }
};

/// A row-major matrix without gaps.
inline MatrixView packed_rows(double* data, Index rows, Index cols) {
  return {data, rows, cols, cols > 0 ? cols : 1, Layout::kRowMajor};
}

/// The product C = A B as a column-major BLAS wants it stated, whatever the layouts of the three.
struct BlasProduct {
  MatrixView a, b, c;  ///< `c` is column-major. A row-major `a` or `b` is passed as "transposed".

  static BlasProduct of(MatrixView a, MatrixView b, MatrixView c) {
    return c.row_major() ? BlasProduct{b.transposed(), a.transposed(), c.transposed()} : BlasProduct{a, b, c};
  }
};

}  // namespace hpl
