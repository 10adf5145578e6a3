#include "hpl/app/test_case.h"

#include <algorithm>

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

TestRunner::TestRunner(const Grid& grid, Backend& backend, Arithmetic arithmetic)
    : grid_(grid),
      backend_(backend),
      emulator_(arithmetic.emulator),
      transport_(make_transport(grid.all, backend)),
      planner_(grid, backend, arithmetic) {}

TestResult TestRunner::run(const TestCase& test, double threshold, const ProgressObserver& observer) {
  TestResult result;
  result.test = test;
  const std::optional<Plan> plan = planner_.plan(test.n, test.nb);
  if (!plan) {
    result.skip_reason = planner_.explain_misfit(test.n, test.nb);
    return result;
  }
  result.plan = *plan;
  result.workspace_bytes = bytes_of<double>(Footprint(*plan, grid_.shape).workspace());
  warm_up(test);
  warm_up_emulator(*plan);

  const System system(*plan, grid_, backend_, kNetlibSeed);
  Solver solver(system, *transport_, emulator_);
  const double began = MPI_Wtime();
  system.generate();

  grid_.all.barrier();
  result.start_time = std::time(nullptr);
  const double start = MPI_Wtime();
  solver.solve(observer);
  result.seconds = grid_.all.max(MPI_Wtime() - start);
  result.end_time = std::time(nullptr);

  result.verdict = Verdict::kUnchecked;
  if (threshold > 0) {
    result.residual = measure_residual(system);
    result.verdict = result.residual.scaled < threshold ? Verdict::kPassed : Verdict::kFailed;
  }
  result.untimed_seconds = MPI_Wtime() - began - result.seconds;
  return result;
}

/// Libraries load kernels, grow buffers and open connections on first use. Solving some other, smaller
/// system gets that done off the clock. Odd and even orders take different kernels.
void TestRunner::warm_up(const TestCase& test) {
  const Index order = std::min(test.n, backend_.traits().warm_up_order + test.n % 2);
  if (order == warmed_order_) return;
  warmed_order_ = order;
  const System system(planner_.plan(order, test.nb).value(), grid_, backend_, kNetlibSeed + 1);
  system.generate();
  Solver(system, *transport_, emulator_).solve([](double) {});
}

/// A system of that order is too small to be emulated. This one is as small as gives every rank a product.
void TestRunner::warm_up_emulator(const Plan& plan) {
  if (plan.emulation.end == 0) return;
  Plan smaller = plan;
  smaller.n = std::min(plan.n, plan.block * (2 + std::max(grid_.shape.p, grid_.shape.q)));
  smaller.emulation.end = smaller.n;
  const System system(smaller, grid_, backend_, kNetlibSeed + 1);
  system.generate();
  Solver(system, *transport_, emulator_).solve([](double) {});
}

}  // namespace hpl
