#include "hpl/lu/system.h"

#include <vector>

#include "hpl/core/local_matrix.h"

namespace hpl {
namespace {

std::vector<double> blank_solution(const BlockCyclic& cols, Index n) {
  std::vector<double> x(static_cast<std::size_t>(cols.count_below(n + 1)));
  if (cols.owns(n)) x.back() = -1;
  return x;
}

}  // namespace

System::System(const Plan& plan, const Grid& grid, Backend& backend, Allocator& memory, std::uint64_t seed)
    : plan(plan),
      grid(grid),
      backend(backend),
      memory(memory),
      seed(seed),
      rows{plan.block, grid.shape.p, grid.my_row},
      cols{plan.block, grid.shape.q, grid.my_col},
      a(packed_rows(nullptr, rows_from(0).size(), round_up(cols_from(0).size(), kAlignment))),
      matrix_(memory, a.rows * a.cols),
      solution_(backend, blank_solution(cols, plan.n)) {
  a.data = matrix_.data();
  x = solution_.data();
}

void System::generate() const { generate_matrix(backend, a, rows, cols, plan.n, seed); }

}  // namespace hpl
