#include "hpl/app/backends.h"

#include <algorithm>
#include <stdexcept>

#include "hpl/cpu/cpu_backend.h"

#ifdef HPL_WITH_CUDA
#include "hpl/cuda/cuda_backend.h"
#endif

namespace hpl {

std::unique_ptr<Backend> make_backend(bool use_cuda, const Communicator& node) {
  if (!use_cuda) return make_cpu_backend(node.size());
#ifdef HPL_WITH_CUDA
  // A launcher may show each rank its own GPU as number 0, so sharing is judged by bus address.
  const GpuChoice gpu = choose_gpu(node.rank());
  const std::vector<int> addresses = node.gather_all(gpu.bus_address);
  return make_cuda_backend(gpu,
                           static_cast<int>(std::count(addresses.begin(), addresses.end(), gpu.bus_address)));
#else
  throw std::runtime_error("this xhpl was built without CUDA; rebuild it, or run it with --backend=cpu");
#endif
}

}  // namespace hpl
