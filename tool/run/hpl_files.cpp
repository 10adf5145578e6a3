#include "tool/run/hpl_files.h"

#include <cstdlib>

#include "linkcheck/support/text.h"

namespace tool {

using namespace linkcheck;

std::string hpl_dat_for(const Problem& problem) {
  const std::vector<std::pair<std::string, std::string_view>> fields{
      {"HPL.out", "output file"},
      {"6", "output device (6 = standard output)"},
      {"1", "number of sizes"},
      {std::to_string(problem.size), "N"},
      {"1", "number of block sizes"},
      {std::to_string(problem.block_size), "NB"},
      {"0", "rank order (0 = by rows)"},
      {"1", "number of grids"},
      {std::to_string(problem.p), "P"},
      {std::to_string(problem.q), "Q"},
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

HplOutput parse_hpl_output(std::string_view text) {
  constexpr double kLargestEpsilon = 3e-16;
  HplOutput output;
  std::size_t endings = 0;
  std::size_t passed = 0;
  long skipped = 0;
  double epsilon = 0;
  for (const std::string& line : split(text, '\n')) {
    const Strings words = split_blanks(line);
    const auto number = [&](std::size_t index) { return std::strtod(words[index].c_str(), nullptr); };
    if (words.size() == 7 && matches_any("W[RC][0-9]*", words[0])) {
      output.results.push_back({{leading_number(words[1]), static_cast<int>(number(2)),
                                 static_cast<int>(number(3)), static_cast<int>(number(4))},
                                number(5),
                                number(6)});
    } else if (matches_any("||Ax-b||_oo*......*", line) && words.size() >= 4 && !output.results.empty()) {
      output.results.back().residual = number(words.size() - 3);
      passed += static_cast<std::size_t>(words.back() == "PASSED");
    } else if (line.starts_with("FP64 used: EMULATED") && !output.results.empty()) {
      output.results.back().emulated_fp64 = true;
    } else if (has_text(line, "relative machine precision")) {
      epsilon = number(words.size() - 1);
    } else if (has_text(line, "tests skipped")) {
      skipped += leading_number(words[0]);
    } else if (has_text(line, "End of Tests.")) {
      ++endings;
    }
  }
  if (endings == 0) {
    output.fault = "xhpl did not finish";
  } else if (endings > 1) {
    output.fault = "each rank ran alone, so the launcher does not belong to this MPI";
  } else if (skipped > 0 || output.results.empty()) {
    output.fault = "xhpl skipped a test";
  } else if (passed < output.results.size()) {
    output.fault = has_text(text, "FAILED") ? "the residual check FAILED" : "the residual was not checked";
  } else if (epsilon <= 0 || epsilon > kLargestEpsilon) {
    output.fault = "xhpl measured a wrong machine precision, so its check means nothing";
  }
  return output;
}

}  // namespace tool
