// What the programs that measure speed share.

#pragma once

#include <chrono>
#include <functional>

#include "hpl/core/buffer.h"
#include "hpl/core/local_matrix.h"

namespace hpl {

inline double seconds_for(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// A matrix of HPL's random numbers, for zeros would draw less power and run faster.
class RandomMatrix {
 public:
  RandomMatrix(Backend& backend, Index rows, Index cols)
      : backend_(backend), values_(backend, rows * cols), view_(packed_rows(values_.data(), rows, cols)) {
    refill();
  }

  MatrixView view() const { return view_; }

  void refill() {
    const BlockCyclic everything;
    generate_matrix(backend_, view_, everything, everything, view_.rows, kNetlibSeed);
  }

 private:
  Backend& backend_;
  Buffer<double> values_;
  MatrixView view_;
};

}  // namespace hpl
