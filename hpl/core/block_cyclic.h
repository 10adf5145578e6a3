// One dimension of a block-cyclic distribution: blocks of indices are dealt to the processes in turn.

#pragma once

#include <algorithm>

#include "hpl/core/matrix_view.h"

namespace hpl {

struct BlockCyclic {
  Index block = 1;
  int processes = 1;
  int me = 0;

  BlockCyclic seen_by(int process) const { return {block, processes, process}; }

  int owner(Index global) const { return static_cast<int>(global / block % processes); }
  bool owns(Index global) const { return owner(global) == me; }

  /// How many of my indices lie below `global`. For one of mine, that is its local index.
  Index count_below(Index global) const {
    const Index cycle = block * processes;
    return global / cycle * block + std::clamp<Index>(global % cycle - me * block, 0, block);
  }

  /// My part of a range of global indices, in local ones.
  Range local(Range global) const { return {count_below(global.begin), count_below(global.end)}; }

  Index global(Index local) const { return (local / block * processes + me) * block + local % block; }
};

}  // namespace hpl
