#include "tool/run/hpl_files.h"

#include "linkcheck/support/text.h"

namespace tool {

using namespace linkcheck;

std::string hpl_dat_for(const Problem& problem, int repeats) {
  const auto divide_up = [](int a, int b) { return (a + b - 1) / b; };
  const int grids = divide_up(repeats, kLongestDatList * kLongestDatList);
  const int block_sizes = divide_up(repeats, grids * kLongestDatList);
  const int sizes = divide_up(repeats, grids * block_sizes);
  const auto list = [](int count, std::int64_t value) {
    return join(Strings(static_cast<std::size_t>(count), std::to_string(value)));
  };
  const std::vector<std::pair<std::string, std::string_view>> fields{
      {"HPL.out", "output file"},
      {"6", "output device (6 = standard output)"},
      {std::to_string(sizes), "number of sizes"},
      {list(sizes, problem.size), "N"},
      {std::to_string(block_sizes), "number of block sizes"},
      {list(block_sizes, problem.block_size), "NB"},
      {"0", "rank order (0 = by rows)"},
      {std::to_string(grids), "number of grids"},
      {list(grids, problem.p), "P"},
      {list(grids, problem.q), "Q"},
      {"16.0", "threshold"},
      {"1", "number of panel factorisations"},
      {"2", "PFACT"},
      {"1", "number of recursion limits"},
      {"4", "NBMIN"},
      {"1", "number of panel divisions"},
      {"2", "NDIV"},
      {"1", "number of recursive factorisations"},
      {"1", "RFACT"},
      {"1", "number of broadcasts"},
      {"1", "BCAST"},
      {"1", "number of look-ahead depths"},
      {"1", "DEPTH"},
      {"2", "SWAP"},
      {"64", "swap threshold"},
      {"1", "L1 (1 = not transposed)"},
      {"0", "U (0 = transposed)"},
      {"1", "equilibration"},
      {"8", "alignment"}};
  std::string text = "HPLinpack benchmark input file\nWritten by hpl-doctor\n";
  for (const auto& [value, label] : fields) text += sformat("{:<12} {}\n", value, label);
  return text;
}

std::size_t variant_count(const hpl::Dat& dat) {
  return dat.depths.size() * dat.bcasts.size() * dat.rfacts.size() * dat.pfacts.size() * dat.nbmins.size() *
         dat.ndivs.size();
}

}  // namespace tool
