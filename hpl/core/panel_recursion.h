// The factorisation of a panel by halves, which leaves only narrow strips to Backend::factor_leaf.

#pragma once

#include "hpl/core/backend.h"
#include "hpl/core/recursion.h"

namespace hpl {

/// The columns before `cols` are done. `peers` may be null.
inline void factor_by_halves(Backend& backend, PanelView panel, Range cols, PivotPeers* peers) {
  const Index leaf_width = backend.leaf_width(panel.body.rows, peers != nullptr);
  if (cols.size() <= leaf_width) {
    backend.factor_leaf(panel, cols, peers);
    if (peers) peers->share(panel.top.row_block(cols));
    return;
  }
  const auto [left, right] = halve(cols, leaf_width);
  factor_by_halves(backend, panel, left, peers);
  const MatrixView u = panel.top.block(left, right);
  backend.solve_lower(Lane::kPanel, panel.top.block(left, left), u, u);
  backend.subtract_product(Lane::kPanel, panel.body.col_block(left), u, panel.body.col_block(right));
  factor_by_halves(backend, panel, right, peers);
}

}  // namespace hpl
