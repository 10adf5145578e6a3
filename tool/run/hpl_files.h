// The HPL.dat files that `build` and `run` write, and how many tests one holds.
#pragma once

#include <cstdint>
#include <string>

#include "hpl/dat/hpl_dat.h"

namespace tool {

struct Problem {
  std::int64_t size = 0;
  int block_size = 0;
  int p = 1;
  int q = 1;

  bool operator==(const Problem&) const = default;
};

/// HPL.dat takes up to 20 values in each of its lists of N, NB and grids, and runs every combination.
constexpr int kLongestDatList = 20;
constexpr int kMostRepeats = kLongestDatList * kLongestDatList * kLongestDatList;

/// An HPL.dat that netlib, FERMI and the bundled solver all accept. It solves the problem `repeats` times or,
/// if that number is no product of three lists' lengths, slightly more often.
std::string hpl_dat_for(const Problem& problem, int repeats = 1);

/// How many tests an HPL.dat runs for each combination of N, NB and grid.
std::size_t variant_count(const hpl::Dat& dat);

}  // namespace tool
