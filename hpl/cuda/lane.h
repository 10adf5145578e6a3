// One lane of the CUDA back end: a stream, the cuBLAS calls on it, and the events behind its marks.

#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <array>
#include <string>
#include <vector>

#include "hpl/core/backend.h"
#include "hpl/cuda/handles.h"

namespace hpl::cuda {

using Event = Owned<cudaEvent_t, cudaEventDestroy>;

void wait_for(cudaEvent_t event);

class LaneStream {
 public:
  explicit LaneStream(Lane lane);

  cudaStream_t stream() const { return stream_.get(); }
  std::string blas_version() const;

  std::uint64_t record();
  /// The event of a serial number from record(), or a later one once that has been recycled.
  cudaEvent_t event(std::uint64_t serial) const { return events_[serial % events_.size()].get(); }

  /// C = alpha A B + beta C, in any layouts.
  void multiply(double alpha, MatrixView a, MatrixView b, double beta, MatrixView c) const;
  /// See the functions of the same names in Backend.
  void note_time();
  std::vector<double> take_times();
  void solve_lower(MatrixView l, MatrixView b, MatrixView x) const;
  void subtract_vector_product(MatrixView a, const double* x, double* y) const;
  void solve_upper(MatrixView u, double* x) const;

 private:
  Owned<cudaStream_t, cudaStreamDestroy> stream_;
  Owned<cublasHandle_t, cublasDestroy> blas_;
  std::array<Event, 64> events_;
  std::vector<Event> timed_events_;
  std::uint64_t recorded_ = 0;
  Resource inverse_;
};

}  // namespace hpl::cuda
