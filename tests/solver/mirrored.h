// A random matrix on the host, with a padded stride, and its twin in a back end's memory.

#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "hpl/core/buffer.h"

namespace hpl {

class Mirrored {
 public:
  Mirrored(Backend& backend, Index rows, Index cols, Layout layout, unsigned seed)
      : backend_(backend),
        shape_{nullptr, rows, cols, round_up((layout == Layout::kRowMajor ? cols : rows) + 1, 16), layout},
        values_(static_cast<std::size_t>(shape_.stride * (shape_.row_major() ? rows : cols))),
        buffer_(backend, size()) {
    std::mt19937_64 random(seed);
    for (double& value : values_) value = std::uniform_real_distribution(-0.5, 0.5)(random);
  }

  double& operator()(Index row, Index col) { return values_[shape_.offset(row, col)]; }

  /// Uploads the host's values.
  MatrixView on_backend() {
    upload(backend_, buffer_.data(), values_);
    return {buffer_.data(), shape_.rows, shape_.cols, shape_.stride, shape_.layout};
  }

  /// The back end's values, once both lanes are idle.
  std::vector<double> fetch() const {
    backend_.finish(Lane::kUpdate);
    return download(backend_, buffer_.data(), size());
  }

  /// The largest difference between the two sides, padding included; infinite if either has a NaN.
  double difference() const {
    const std::vector<double> other = fetch();
    double largest = 0;
    for (Index i = 0; i < size(); ++i) {
      const double gap = std::fabs(other[i] - values_[i]);
      largest = std::isnan(gap) ? INFINITY : std::max(largest, gap);
    }
    return largest;
  }

 private:
  Index size() const { return static_cast<Index>(values_.size()); }

  Backend& backend_;
  MatrixView shape_;
  std::vector<double> values_;
  Buffer<double> buffer_;
};

}  // namespace hpl
