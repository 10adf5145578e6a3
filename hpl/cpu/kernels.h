// The single-threaded pieces of the CPU back end that are more than one BLAS call.

#pragma once

#include "hpl/core/backend.h"

namespace hpl::cpu {

inline constexpr Index kLeafWidth = 4;

/// See the functions of the same names in Backend.
void copy(MatrixView to, MatrixView from);
void copy_rows(RowSelection to, RowSelection from, Index count);
void factor_leaf(PanelView panel, Range cols, PivotPeers* peers);
void solve_lower(MatrixView l, MatrixView b, MatrixView x);

}  // namespace hpl::cpu
