// Gives a rank its GPU and its cores.
//
// That should happen before MPI starts, because MPI picks a network adapter by the current GPU and cores, and
// because Linux puts memory on the NUMA node of the core that first touches it. Until then, only the
// launcher's environment tells a rank which of its node's ranks it is.

#pragma once

#include <memory>
#include <optional>

#include "hpl/app/options.h"
#include "hpl/comm/communicator.h"
#include "hpl/core/backend.h"
#include "hpl/cpu/cores.h"

namespace hpl {

/// The cores to which a rank is narrowed: those near its GPU, unless the node's `gpus` might crowd them.
Cores narrow_to_gpu(const Cores& allowed, const Cores& near_gpu, int gpus);

class LocalResources {
 public:
  /// Before MPI starts. Does what it can, and leaves errors to make_backend.
  explicit LocalResources(const Options& options);

  /// Throws if the back end that was asked for cannot be had, and never substitutes the other.
  std::unique_ptr<Backend> make_backend(const Communicator& node);
  bool is_far_from_gpu() const;

 private:
  void bind(int rank_on_node);

  const Options& options_;
  const Cores launched_on_ = allowed_cores();
  Cores near_gpu_;
  std::optional<int> bound_as_;
};

}  // namespace hpl
