// The back ends that the parameterised tests run on. Those for a GPU skip when there is none.

#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "hpl/cpu/cpu_backend.h"
#include "tests/solver/host_emulator.h"

#ifdef HPL_WITH_CUDA
#include "hpl/cuda/cuda_backend.h"
#endif

namespace hpl {

class OnEachBackend : public testing::TestWithParam<std::string> {
 public:
  static auto names() { return testing::Values("cpu", "cuda", "cuda_general"); }
  static std::string name(const testing::TestParamInfo<std::string>& info) { return info.param; }

 protected:
  void SetUp() override {
    if (GetParam() == "cpu") {
      backend_ = make_cpu_backend(1);
      return;
    }
#ifdef HPL_WITH_CUDA
    try {
      backend_ = make_cuda_backend(0, GetParam() == "cuda" ? GpuPath::kFastest : GpuPath::kGeneral);
    } catch (const NoGpu& reason) {
      GTEST_SKIP() << reason.what();
    }
#else
    GTEST_SKIP() << "built without CUDA";
#endif
  }

  Backend& backend() const { return *backend_; }
  std::unique_ptr<Emulator> make_emulator() const {
    return GetParam() == "cpu" ? std::make_unique<HostEmulator>(backend()) : backend().make_emulator();
  }

 private:
  std::unique_ptr<Backend> backend_;
};

}  // namespace hpl
