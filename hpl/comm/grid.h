// The P x Q process grid.

#pragma once

#include <utility>

#include "hpl/comm/communicator.h"
#include "hpl/dat/hpl_dat.h"

namespace hpl {

struct Position {
  int row;
  int col;
};

inline Position position_of(int rank, GridShape shape, RankOrder order) {
  if (order == RankOrder::kRowMajor) return {rank / shape.q, rank % shape.q};
  return {rank % shape.p, rank / shape.p};
}

struct Grid {
  /// `members` has exactly P x Q ranks.
  Grid(Communicator members, GridShape shape, RankOrder order)
      : all(std::move(members)),
        shape(shape),
        my_row(position_of(all.rank(), shape, order).row),
        my_col(position_of(all.rank(), shape, order).col),
        row(all.split(my_row, my_col)),
        col(all.split(my_col, my_row)) {}

  Communicator all;
  GridShape shape;
  int my_row;
  int my_col;
  Communicator row;  ///< My process row, ranked by column.
  Communicator col;  ///< My process column, ranked by row.
};

}  // namespace hpl
