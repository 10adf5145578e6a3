// The P x Q process grid.

#pragma once

#include <utility>

#include "hpl/comm/communicator.h"
#include "hpl/dat/hpl_dat.h"

namespace hpl {

struct Grid {
  /// `members` has exactly P x Q ranks.
  Grid(Communicator members, GridShape shape, RankOrder order)
      : all(std::move(members)),
        shape(shape),
        order(order),
        my_row(order == RankOrder::kRowMajor ? all.rank() / shape.q : all.rank() % shape.p),
        my_col(order == RankOrder::kRowMajor ? all.rank() % shape.q : all.rank() / shape.p),
        row(all.split(my_row, my_col)),
        col(all.split(my_col, my_row)) {}

  int rank_at(int p, int q) const {
    return order == RankOrder::kRowMajor ? p * shape.q + q : p + q * shape.p;
  }
  int rank_in_my_row(int q) const { return rank_at(my_row, q % shape.q); }
  int rank_in_my_col(int p) const { return rank_at(p % shape.p, my_col); }

  Communicator all;
  GridShape shape;
  RankOrder order;
  int my_row;
  int my_col;
  Communicator row;  ///< My process row, ranked by column.
  Communicator col;  ///< My process column, ranked by row.
};

}  // namespace hpl
