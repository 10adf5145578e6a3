#include "hpl/cuda/cuda_backend.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "hpl/core/format.h"
#include "hpl/cuda/cuda_emulator.h"
#include "hpl/cuda/ipc_memory.h"
#include "hpl/cuda/kernels.h"
#include "hpl/cuda/lane.h"
#include "hpl/cuda/leaf.h"
#include "hpl/cuda/memory.h"

namespace hpl {
namespace {

constexpr std::size_t kSmallestReserve = std::size_t{128} << 20;

/// As nvidia-smi spells it. Unlike the bus address, it tells the slices of a MIG device apart.
std::string spell(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    const bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
    text += format("%s%02x", starts_group ? "-" : "", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

class CudaBackend final : public Backend {
 public:
  CudaBackend(int device, GpuPath path) : leaf_(panel_.stream(), path == GpuPath::kFastest) {
    cudaDeviceProp gpu{};
    HPL_CUDA(cudaGetDeviceProperties, &gpu, device);
    traits_.name = "cuda";
    traits_.device = format("%s, sm_%d%d, %.1f GiB", gpu.name, gpu.major, gpu.minor,
                            static_cast<double>(gpu.totalGlobalMem) / 0x1p30);
    traits_.blas = panel_.blas_version();
    traits_.on_host = false;
    traits_.uuid = spell(gpu.uuid);
    traits_.panel_stream = panel_.stream();
    traits_.tallest_panel = leaf_.tallest_panel();
    traits_.warm_up_order = 16384;
  }

  const BackendTraits& traits() const override { return traits_; }

  Index panel_width(Index order) const override {
    // A deeper product is faster, but its panel takes longer, and must stay hidden behind the update.
    return order > 28672 ? 2048 : order > 12288 ? 1024 : order > 8192 ? 512 : order > 3072 ? 256 : 128;
  }

  std::size_t available_bytes(int sharers) const override {
    std::size_t free = 0;
    std::size_t total = 0;
    HPL_CUDA(cudaMemGetInfo, &free, &total);
    // Some is left for kernels that are loaded later, and for the rounding of allocations.
    return (free - std::min(free, std::max(kSmallestReserve, total / 256))) / sharers;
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
    if (mark.serial != 0) cuda::wait_for(on(mark.lane).event(mark.serial));
  }
  void lend_thread() override {}  // The GPU needs no help.

  void note_time(Lane lane) override { on(lane).note_time(); }
  std::vector<double> take_times(Lane lane) override { return on(lane).take_times(); }

  void generate(MatrixView to, GeneratedMatrix from) override { cuda::generate(panel_.stream(), to, from); }
  void sum_lines(GeneratedMatrix a, const double* x, LineSums sums) override {
    cuda::sum_lines(panel_.stream(), a, x, sums);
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

  std::unique_ptr<Emulator> make_emulator() override {
    return cuda::make_emulator(panel_.stream(), update_.stream());
  }
  std::unique_ptr<PeerMemory> make_peer_memory() override { return cuda::make_ipc_memory(); }

 private:
  cuda::LaneStream& on(Lane lane) { return lane == Lane::kPanel ? panel_ : update_; }

  cuda::LaneStream panel_{Lane::kPanel};
  cuda::LaneStream update_{Lane::kUpdate};
  cuda::LeafFactor leaf_;
  BackendTraits traits_;
};

}  // namespace

int count_gpus() {
  // CUDA reads these when it starts, which is here. The first would have cuBLAS emulate FP64 while the report
  // says that it is native. With the second, the launch of a kernel that waits for the host would never
  // return.
  unsetenv("CUBLAS_EMULATE_DOUBLE_PRECISION");
  unsetenv("CUDA_LAUNCH_BLOCKING");

  int driver = 0;
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return count;
  // With no driver at all, the runtime would blame its version.
  HPL_CUDA(cudaDriverGetVersion, &driver);
  throw NoGpu(format("no usable GPU: %s. To run on the CPU instead, pass --backend=cpu",
                     driver == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(status)));
}

std::string gpu_bus_id(int rank_on_node) {
  char text[32] = "";
  HPL_CUDA(cudaDeviceGetPCIBusId, text, sizeof text, rank_on_node % count_gpus());
  for (char& c : text) c = static_cast<char>(std::tolower(c));
  return text;
}

void select_gpu(int rank_on_node) {
  HPL_CUDA(cudaSetDevice, rank_on_node % count_gpus());
  HPL_CUDA(cudaFree, nullptr);  // Before CUDA 12, only a call like this creates the context.
}

std::unique_ptr<Backend> make_cuda_backend(int rank_on_node, GpuPath path) {
  select_gpu(rank_on_node);
  return std::make_unique<CudaBackend>(rank_on_node % count_gpus(), path);
}

}  // namespace hpl
