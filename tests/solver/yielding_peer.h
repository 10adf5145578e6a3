// Stands for other ranks that never have the better pivot, so that one process can run their path.

#pragma once

#include <chrono>

#include "hpl/core/backend.h"

namespace hpl {

class YieldingPeer final : public PivotPeers {
 public:
  /// `delay` is how long the ranks take to agree on each pivot.
  explicit YieldingPeer(std::chrono::microseconds delay = {}) : delay_(delay) {}

  bool agree(double /*magnitude*/, int /*row*/, double* /*host_values*/, int /*count*/) override {
    const auto end = std::chrono::steady_clock::now() + delay_;
    while (std::chrono::steady_clock::now() < end) continue;
    return true;
  }
  void share(MatrixView /*rows*/) override {}

 private:
  std::chrono::microseconds delay_;
};

}  // namespace hpl
