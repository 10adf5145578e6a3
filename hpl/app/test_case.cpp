#include "hpl/app/test_case.h"

#include "hpl/core/format.h"

namespace hpl {

double operation_count(Index n) {
  const auto order = static_cast<double>(n);
  return (2.0 / 3.0 * order + 1.5) * order * order;
}

double TestResult::gflops() const { return seconds > 0 ? operation_count(test.n) / seconds / 1e9 : 0; }

std::vector<std::string> variant_codes(const Dat& dat) {
  const char order = dat.rank_order == RankOrder::kRowMajor ? 'R' : 'C';
  std::vector<std::string> codes;
  for (const int depth : dat.depths)
    for (const int bcast : dat.bcasts)
      for (const int rfact : dat.rfacts)
        for (const int pfact : dat.pfacts)
          for (const int nbmin : dat.nbmins)
            for (const int ndiv : dat.ndivs)
              codes.push_back(
                  format("W%c%d%d%c%d%c%d", order, depth, bcast, "LCR"[rfact], ndiv, "LCR"[pfact], nbmin));
  return codes;
}

}  // namespace hpl
