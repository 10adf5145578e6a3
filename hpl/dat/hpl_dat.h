// The HPL.dat reader, shared by xhpl and hpl-doctor. It needs no MPI.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hpl {

struct GridShape {
  int p = 1;
  int q = 1;
};

enum class RankOrder { kRowMajor, kColumnMajor };

inline constexpr int kStandardOutput = 6;
inline constexpr int kStandardError = 7;

struct Dat {
  std::string output_file;
  int output_device = kStandardOutput;  ///< Any value but the two above selects `output_file`.
  std::vector<std::int64_t> sizes;
  std::vector<int> block_sizes;
  RankOrder rank_order = RankOrder::kRowMajor;
  std::vector<GridShape> grids;
  double threshold = 16.0;  ///< Zero or less turns the residual check off.

  // netlib's tuning fields, in its numbering. The defaults serve a file that ends after the threshold.
  std::vector<int> pfacts{2};
  std::vector<int> nbmins{4};
  std::vector<int> ndivs{2};
  std::vector<int> rfacts{1};
  std::vector<int> bcasts{1};
  std::vector<int> depths{1};
  int swap = 2;
  int swap_threshold = 64;
  int l1_form = 0;
  int u_form = 0;
  int equilibration = 1;
  int alignment = 8;
};

/// Lines and columns count from 1; columns count bytes.
struct DatProblem {
  int line;
  int column;
  std::string message;
};

struct DatReading {
  std::optional<Dat> dat;  ///< Absent exactly when there are errors.
  std::vector<DatProblem> errors;
  /// Places that are read here as their author meant, but that netlib's reader would take otherwise.
  std::vector<DatProblem> netlib_misreads;
  std::string_view device_word{};     ///< The output device, where it stands in the text.
  std::string_view threshold_word{};  ///< Likewise the threshold.
};

DatReading read_dat(std::string_view text);

}  // namespace hpl
