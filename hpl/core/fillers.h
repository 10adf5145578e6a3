// A panel's row interchanges, as one permutation.
//
// The pivot rows go to the top. That leaves a hole wherever a pivot came from below the top block, and
// displaces as many top rows. The order of the rows still to be eliminated means nothing to partial pivoting,
// so the i-th displaced row simply fills the i-th hole, and all rows can move at once.

#pragma once

#include <vector>

#include "hpl/core/backend.h"

namespace hpl {

/// For each pivot, the top row that takes its place, or kNoRow if it is a top row itself. Rows count from the
/// top of the panel.
inline void find_fillers(const int* pivots, int* fillers, Index count) {
  std::vector<char> is_pivot(static_cast<std::size_t>(count));
  for (Index i = 0; i < count; ++i) {
    if (pivots[i] < count) is_pivot[pivots[i]] = 1;
  }
  int row = 0;
  for (Index i = 0; i < count; ++i) {
    fillers[i] = kNoRow;
    if (pivots[i] < count) continue;
    while (is_pivot[row]) ++row;
    fillers[i] = row++;
  }
}

}  // namespace hpl
