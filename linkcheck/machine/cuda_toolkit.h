#pragma once

#include <string>
#include <vector>

#include "linkcheck/machine/machine.h"

namespace linkcheck {

struct CudaToolkit {
  /// The folders of the runtime and of cuBLAS, each once.
  Strings includes() const { return blas_lib.empty() ? Strings{include} : Strings{include, blas_include}; }
  Strings libs() const { return blas_lib.empty() ? Strings{lib} : Strings{lib, blas_lib}; }
  Strings include_flags() const;

  std::string home;
  std::string include;
  std::string lib;
  /// These two are set only if cuBLAS is kept apart, as it is in the NVIDIA HPC SDK.
  std::string blas_include;
  std::string blas_lib;
  std::string stubs;    ///< Empty if it has no stub libcuda.
  std::string nvcc;     ///< Empty if there is none.
  std::string release;  ///< "12.4".
  long newest_gcc = 0;  ///< The last major release of GCC that its nvcc accepts; 0 if that is not known.
};

/// The release of the CUDA headers in a folder, such as "12.4"; empty if it has none.
std::string cuda_release_in(FileSet& files, const std::string& include_folder);

/// The toolkits with libraries for the target, best first: --cuda's alone, else those that hold one of
/// `hints`, then the environment's, then any other.
std::vector<CudaToolkit> find_cuda_toolkits(Machine& machine, const std::string& sysroot, Target target,
                                            const Strings& hints);

}  // namespace linkcheck
