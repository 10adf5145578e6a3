// One allocation that holds the large arrays of test after test.
//
// Freeing them between tests would not return the memory: an MPI that has mapped a GPU buffer into another
// rank keeps it mapped, and the next large test would run out.

#pragma once

#include <algorithm>
#include <cstddef>
#include <stdexcept>

#include "hpl/core/backend.h"

namespace hpl {

/// Its space is used again once everything taken from it has been released.
class Arena final : public Allocator {
 public:
  /// `bytes` is the sum of the sizes of one test's arrays.
  Arena(Allocator& source, std::size_t bytes)
      : capacity_(bytes + kMostArrays * kBoundary), memory_(source.allocate(capacity_)) {}

  Resource allocate(std::size_t bytes) override {
    if (live_ == 0) used_ = 0;
    if (bytes > capacity_ - used_) throw std::logic_error("a test needs more memory than was planned for it");
    void* const start = static_cast<std::byte*>(memory_.get()) + used_;
    used_ = std::min(capacity_, (used_ + bytes + kBoundary - 1) / kBoundary * kBoundary);
    ++live_;
    return {start, [this](void*) { --live_; }};
  }

 private:
  static constexpr std::size_t kBoundary = 1024;
  static constexpr std::size_t kMostArrays = 16;

  std::size_t capacity_;
  Resource memory_;
  std::size_t used_ = 0;
  int live_ = 0;
};

}  // namespace hpl
