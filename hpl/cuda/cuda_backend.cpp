#include "hpl/cuda/cuda_backend.h"

#include <algorithm>
#include <cstdlib>

#include "hpl/core/format.h"
#include "hpl/cuda/kernels.h"
#include "hpl/cuda/lane.h"
#include "hpl/cuda/leaf.h"
#include "hpl/cuda/memory.h"

namespace hpl {
namespace {

/// Left free for kernels that are loaded later, and for the rounding of allocations.
constexpr std::size_t kReserveBytes = std::size_t{256} << 20;

std::string describe(int device) {
  cudaDeviceProp properties{};
  HPL_CUDA(cudaGetDeviceProperties, &properties, device);
  return format("%s, sm_%d%d, %.1f GiB", properties.name, properties.major, properties.minor,
                static_cast<double>(properties.totalGlobalMem) / 0x1p30);
}

class CudaBackend final : public Backend {
 public:
  CudaBackend(int device, int sharers, GpuPath path)
      : sharers_(sharers),
        leaf_(panel_.stream(), path == GpuPath::kFastest),
        traits_{"cuda",
                describe(device),
                panel_.blas_version(),
                /*threads=*/1,
                /*host_memory=*/false,
                /*shares_device=*/sharers > 1,
                leaf_.tallest_panel(),
                /*warm_up_order=*/16384} {}

  const BackendTraits& traits() const override { return traits_; }

  Index panel_width(Index order) const override {
    return order > 49152 ? 2048 : order > 20480 ? 1024 : order > 10240 ? 512 : order > 5120 ? 256 : 128;
  }

  std::size_t available_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    HPL_CUDA(cudaMemGetInfo, &free, &total);
    return std::max(free / sharers_, kReserveBytes) - kReserveBytes;
  }

  Resource allocate(std::size_t bytes) override { return cuda::allocate(bytes); }

  Resource pin(void* host, std::size_t bytes) override {
    HPL_CUDA(cudaHostRegister, host, bytes, cudaHostRegisterDefault);
    return {host, cudaHostUnregister};
  }

  void copy_bytes(void* to, const void* from, std::size_t bytes) override {
    if (bytes > 0) HPL_CUDA(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault, panel_.stream());
  }

  Mark mark(Lane lane) override { return {lane, on(lane).record()}; }
  void order_after(Lane lane, Mark mark) override {
    if (mark.serial == 0 || mark.lane == lane) return;
    HPL_CUDA(cudaStreamWaitEvent, on(lane).stream(), on(mark.lane).event(mark.serial), 0);
  }
  void wait(Mark mark) override {
    if (mark.serial != 0) HPL_CUDA(cudaEventSynchronize, on(mark.lane).event(mark.serial));
  }
  void lend_thread() override {}  // The GPU needs no help.

  void generate(MatrixView a, const std::uint64_t* rows, const Jump* cols) override {
    cuda::generate(panel_.stream(), a, rows, cols);
  }
  void add_magnitudes(MatrixView a, double* row_sums, double* col_sums) override {
    cuda::add_magnitudes(panel_.stream(), a, row_sums, col_sums);
  }
  void copy(Lane lane, MatrixView to, MatrixView from) override { cuda::copy(on(lane).stream(), to, from); }
  void copy_rows(Lane lane, RowSelection to, RowSelection from, Index count) override {
    cuda::copy_rows(on(lane).stream(), to, from, count);
  }
  void take_pivot_rows(Lane lane, MatrixView to, MatrixView from, const int* pivots,
                       const int* fillers) override {
    cuda::take_pivot_rows(on(lane).stream(), to, from, pivots, fillers);
  }
  void find_fillers(const int* pivots, int* fillers, Index count) override {
    cuda::find_fillers(panel_.stream(), pivots, fillers, count);
  }

  Index leaf_width(Index rows, bool with_peers) const override { return leaf_.leaf_width(rows, with_peers); }
  void factor_leaf(PanelView panel, Range cols, PivotPeers* peers) override {
    leaf_.factor(panel, cols, peers);
  }

  void subtract_product(Lane lane, MatrixView a, MatrixView b, MatrixView c) override {
    on(lane).multiply(-1, a, b, 1, c);
  }
  void solve_lower(Lane lane, MatrixView l, MatrixView b, MatrixView x) override {
    on(lane).solve_lower(l, b, x);
  }
  void subtract_vector_product(MatrixView a, const double* x, double* y) override {
    panel_.subtract_vector_product(a, x, y);
  }
  void solve_upper(MatrixView u, double* x) override { panel_.solve_upper(u, x); }

 private:
  cuda::LaneStream& on(Lane lane) { return lane == Lane::kPanel ? panel_ : update_; }

  int sharers_;
  cuda::LaneStream panel_{Lane::kPanel};
  cuda::LaneStream update_{Lane::kUpdate};
  cuda::LeafFactor leaf_;
  BackendTraits traits_;
};

}  // namespace

GpuChoice choose_gpu(int rank_on_node) {
  GpuChoice gpu;
  try {
    int count = 0;
    HPL_CUDA(cudaDriverGetVersion, &count);
    if (count == 0) throw std::runtime_error("no NVIDIA driver is installed");
    HPL_CUDA(cudaGetDeviceCount, &count);
    gpu.device = rank_on_node % count;
    gpu.bus_address = 0;
    for (const cudaDeviceAttr part : {cudaDevAttrPciDomainId, cudaDevAttrPciBusId, cudaDevAttrPciDeviceId}) {
      int value = 0;
      HPL_CUDA(cudaDeviceGetAttribute, &value, part, gpu.device);
      gpu.bus_address = static_cast<int>(static_cast<unsigned>(gpu.bus_address) << 8 | value);
    }
  } catch (const std::runtime_error& error) {
    gpu.problem = error.what();
  }
  return gpu;
}

std::unique_ptr<Backend> make_cuda_backend(const GpuChoice& gpu, int sharers, GpuPath path) {
  if (!gpu.problem.empty()) {
    throw std::runtime_error("no usable GPU: " + gpu.problem +
                             ". To run on the CPU instead, pass --backend=cpu");
  }
  // This variable would have cuBLAS emulate FP64, while the report says that it is native.
  unsetenv("CUBLAS_EMULATE_DOUBLE_PRECISION");
  HPL_CUDA(cudaSetDevice, gpu.device);
  return std::make_unique<CudaBackend>(gpu.device, sharers, path);
}

}  // namespace hpl
