// How an emulated product is cut up to fit its workspace.
//
// The residues of a band of B's columns are kept while A's rows pass by a tile at a time, so A is converted
// once for each band. The integer products of a tile, 4 bytes for each modulus, are the largest part.

#pragma once

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "hpl/core/emulator.h"
#include "hpl/core/modular.h"

namespace hpl::cuda {

/// The residues of some lines: for each modulus, a plane that holds the lines one after the other.
struct Residues {
  /// Both the lines and their number are padded with zeros to a multiple of this.
  static constexpr Index kPadding = 128;

  /// Tiles start at multiples of this, which is the widest tile of the integer kernels.
  static constexpr Index kGrain = 256;

  Residues from_line(Index line) const {
    return {data + line * depth, depth, plane, checksum_line + line / kGrain * depth};
  }

  std::int8_t* data;
  Index depth;  ///< With the padding.
  Index plane;
  double* checksum_line;  ///< The weighted sum of a tile's lines, as integers.
};

/// For each modulus, a row-major matrix of dot products.
struct Products {
  std::int32_t* data;
  Index stride;
  Index plane;
};

/// The rows of A, or the columns of B, that make one tile of C.
struct TileLines {
  MatrixView values;  ///< A line in each row.
  const Scale* scales;
  Residues residues;
};

class Tiling {
 public:
  /// For C of `rows` x `cols`.
  Tiling(Index rows, Index cols, Index depth, int moduli, Workspace workspace) {
    depth = round_up(depth, Residues::kPadding);
    const Index checksum_bytes = depth * Index{sizeof(double)};
    const Index line_bytes = depth * moduli + checksum_bytes / kGrain;
    const Index scale_bytes = round_up((rows + cols) * Index{sizeof(Scale)}, Workspace::kAlignment);
    const Index room = static_cast<Index>(workspace.bytes) - Workspace::kAlignment - scale_bytes;
    const auto product_bytes = [&] { return tile_rows * tile_cols * moduli * Index{sizeof(std::int32_t)}; };
    // A band of one tile would have A converted far too often.
    const Index tiles_in_band = cols > tile_cols ? 2 : 1;

    while (product_bytes() + (tile_rows + tiles_in_band * tile_cols) * line_bytes > room) {
      if (tile_rows == kGrain && tile_cols == kGrain) throw std::length_error("the workspace is too small");
      (tile_rows >= tile_cols ? tile_rows : tile_cols) /= 2;
    }
    const Index most_band_cols = (room - product_bytes()) / line_bytes - tile_rows;
    band_cols = even_part(cols, most_band_cols / kGrain * kGrain);
    tile_rows = even_part(rows, tile_rows);
    tile_cols = even_part(band_cols, tile_cols);

    std::byte* next = workspace.data;
    const auto take = [&](Index bytes) { return static_cast<void*>(std::exchange(next, next + bytes)); };
    const auto take_residues = [&](Index lines) {
      auto* const data = static_cast<std::int8_t*>(take(lines * depth * moduli));
      return Residues{data, depth, lines * depth,
                      static_cast<double*>(take(lines / kGrain * checksum_bytes))};
    };
    discrepancy = static_cast<double*>(take(Workspace::kAlignment));
    row_scales = static_cast<Scale*>(take(scale_bytes));
    col_scales = row_scales + rows;
    row_residues = take_residues(tile_rows);
    col_residues = take_residues(band_cols);
    products = {static_cast<std::int32_t*>(take(product_bytes())), tile_cols, tile_rows * tile_cols};
  }

  Index tile_rows = 4096;
  Index tile_cols = 4096;
  Index band_cols;
  double* discrepancy;  ///< Of the checksum of one tile.
  Scale* row_scales;
  Scale* col_scales;
  Residues row_residues;
  Residues col_residues;
  Products products;

 private:
  static constexpr Index kGrain = Residues::kGrain;

  /// Cuts `extent` into as few parts as `longest` allows, and as equal as can be.
  static Index even_part(Index extent, Index longest) {
    return round_up(divide_up(extent, divide_up(extent, longest)), kGrain);
  }
};

}  // namespace hpl::cuda
