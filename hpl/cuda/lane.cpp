// To cuBLAS, a row-major matrix is its own transpose in column-major order.

#include "hpl/cuda/lane.h"

#include "hpl/core/format.h"
#include "hpl/core/recursion.h"
#include "hpl/core/wait.h"
#include "hpl/cuda/kernels.h"
#include "hpl/cuda/memory.h"

namespace hpl::cuda {
namespace {

constexpr double kOne = 1;
constexpr double kMinusOne = -1;

int narrow(Index value) { return static_cast<int>(value); }
cublasOperation_t form(MatrixView a) { return a.row_major() ? CUBLAS_OP_T : CUBLAS_OP_N; }

Event make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  HPL_CUDA(cudaEventCreateWithFlags, &event, flags);
  return Event(event);
}

}  // namespace

void wait_for(cudaEvent_t event) {
  wait_until(Awaited::kDevice, [event] { return is_done(cudaEventQuery(event), "work on the GPU"); });
}

LaneStream::LaneStream(Lane lane) : inverse_(allocate(sizeof(double) * kLargestTriangle * kLargestTriangle)) {
  int lowest = 0;
  int highest = 0;
  cudaStream_t stream = nullptr;
  HPL_CUDA(cudaDeviceGetStreamPriorityRange, &lowest, &highest);
  HPL_CUDA(cudaStreamCreateWithPriority, &stream, cudaStreamNonBlocking,
           lane == Lane::kPanel ? highest : lowest);
  stream_.reset(stream);

  cublasHandle_t blas = nullptr;
  HPL_CUDA(cublasCreate, &blas);
  blas_.reset(blas);
  HPL_CUDA(cublasSetStream, blas, stream);

  for (Event& slot : events_) slot = make_event(cudaEventDisableTiming);
}

std::string LaneStream::blas_version() const {
  const auto part = [](libraryPropertyType property) {
    int value = 0;
    HPL_CUDA(cublasGetProperty, property, &value);
    return value;
  };
  return format("cuBLAS %d.%d.%d", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL));
}

std::uint64_t LaneStream::record() {
  HPL_CUDA(cudaEventRecord, event(++recorded_), stream());
  return recorded_;
}

void LaneStream::note_time() {
  timed_events_.push_back(make_event(cudaEventDefault));
  HPL_CUDA(cudaEventRecord, timed_events_.back().get(), stream());
}

std::vector<double> LaneStream::take_times() {
  wait_for(event(record()));
  std::vector<double> times(timed_events_.size());
  for (std::size_t i = 1; i < times.size(); ++i) {
    float milliseconds = 0;
    HPL_CUDA(cudaEventElapsedTime, &milliseconds, timed_events_[i - 1].get(), timed_events_[i].get());
    times[i] = times[i - 1] + milliseconds / 1e3;
  }
  timed_events_.clear();
  return times;
}

void LaneStream::multiply(double alpha, MatrixView a, MatrixView b, double beta, MatrixView c) const {
  if (c.empty()) return;
  // With an odd number of rows cuBLAS takes a kernel that is a quarter slower. From this many multiply-adds
  // on, a launch of its own for the last row costs less. Columns come padded to an even number.
  constexpr Index kWorthPeeling = Index{1} << 28;
  if (c.rows % 2 == 1 && c.rows > 1 && c.rows * c.cols * a.cols >= kWorthPeeling) {
    for (const Range rows : {Range{0, c.rows - 1}, Range{c.rows - 1, c.rows}}) {
      multiply(alpha, a.row_block(rows), b, beta, c.row_block(rows));
    }
    return;
  }
  const BlasProduct p = BlasProduct::of(a, b, c);
  HPL_CUDA(cublasDgemm, blas_.get(), form(p.a), form(p.b), narrow(p.c.rows), narrow(p.c.cols),
           narrow(p.a.cols), &alpha, p.a.data, narrow(p.a.stride), p.b.data, narrow(p.b.stride), &beta,
           p.c.data, narrow(p.c.stride));
}

void LaneStream::solve_lower(MatrixView l, MatrixView b, MatrixView x) const {
  // Up to here substitution fits the GPU in one wave, and beats two launches.
  constexpr Index kMostColumnsToSubstitute = 512;
  const auto solve = [&](MatrixView triangle, MatrixView in, MatrixView out) {
    if (in.cols <= kMostColumnsToSubstitute || in.data == out.data) {
      return solve_triangle(stream(), triangle, in, out);
    }
    const MatrixView inverse =
        packed_rows(static_cast<double*>(inverse_.get()), triangle.rows, triangle.rows);
    invert_triangle(stream(), triangle, inverse);
    multiply(1, inverse, in, 0, out);
  };
  solve_lower_by_halves(l, b, x, kLargestTriangle, solve,
                        [&](MatrixView p, MatrixView q, MatrixView r) { multiply(-1, p, q, 1, r); });
}

void LaneStream::subtract_vector_product(MatrixView a, const double* x, double* y) const {
  if (a.empty()) return;
  HPL_CUDA(cublasDgemv, blas_.get(), CUBLAS_OP_T, narrow(a.cols), narrow(a.rows), &kMinusOne, a.data,
           narrow(a.stride), x, 1, &kOne, y, 1);
}

void LaneStream::solve_upper(MatrixView u, double* x) const {
  if (u.empty()) return;
  HPL_CUDA(cublasDtrsv, blas_.get(), CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T, CUBLAS_DIAG_NON_UNIT,
           narrow(u.rows), u.data, narrow(u.stride), x, 1);
}

}  // namespace hpl::cuda
