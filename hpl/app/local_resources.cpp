#include "hpl/app/local_resources.h"

#include <cstdlib>
#include <stdexcept>

#include "hpl/core/format.h"
#include "hpl/cpu/cpu_backend.h"
#include "hpl/cuda/cuda_backend.h"

namespace hpl {

namespace {

std::optional<int> launchers_rank_on_node() {
  // Slurm's is last, because an mpirun inside a job passes on the job's own.
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                           "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"}) {
    if (const char* const value = std::getenv(name))
      return std::abs(static_cast<int>(std::strtol(value, nullptr, 10)));
  }
  return {};
}

}  // namespace

Cores narrow_to_gpu(const Cores& allowed, const Cores& near_gpu, int gpus) {
  // One for the rank's own thread, which polls, and one for those of the libraries.
  constexpr int kCoresForARank = 2;
  const Cores common = common_cores(allowed, near_gpu);
  return static_cast<int>(common.size()) >= kCoresForARank * gpus ? common : allowed;
}

LocalResources::LocalResources(const Options& options) : options_(options) {
  const std::optional<int> rank = launchers_rank_on_node();
  if (!rank || options.help || !options.error.empty()) return;
  try {
    bind(*rank);
    if constexpr (kBuiltWithCuda) {
      if (!options.use_cuda) return;
      // A rank that shares a GPU might be one that no grid uses, and must then take none of its memory.
      const bool was_given_one = count_gpus() == 1 && std::getenv("CUDA_VISIBLE_DEVICES") != nullptr;
      if (was_given_one || *rank < count_gpus()) select_gpu(*rank);
    }
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): make_backend meets it again.
  }
}

void LocalResources::bind(int rank_on_node) {
  int gpus = 0;
  if constexpr (kBuiltWithCuda) {
    if (options_.use_cuda) {
      gpus = count_gpus();
      near_gpu_ = cores_near(gpu_bus_id(rank_on_node));
    }
  }
  if (const auto listed = static_cast<int>(options_.cores.size()); listed > 0) {
    if (rank_on_node >= listed)
      throw std::runtime_error(format("--bind has no cores for rank %d of this node", rank_on_node));
    bind_to(options_.cores[rank_on_node]);
  } else if (options_.binds_near_gpu && gpus > 0) {
    const Cores cores = narrow_to_gpu(bound_as_ ? launched_on_ : allowed_cores(), near_gpu_, gpus);
    if (cores != allowed_cores()) bind_to(cores);
  }
  bound_as_ = rank_on_node;
}

std::unique_ptr<Backend> LocalResources::make_backend(const Communicator& node) {
  if (bound_as_ != node.rank()) bind(node.rank());
  if constexpr (kBuiltWithCuda) {
    if (options_.use_cuda) return make_cuda_backend(node.rank());
  }
  if (options_.use_cuda)
    throw NoGpu("this xhpl was built without CUDA; rebuild it, or run it with --backend=cpu");
  return make_cpu_backend(node.size());
}

bool LocalResources::is_far_from_gpu() const {
  return !near_gpu_.empty() && common_cores(allowed_cores(), near_gpu_).empty();
}

}  // namespace hpl
