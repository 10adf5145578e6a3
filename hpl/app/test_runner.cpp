#include "hpl/app/test_runner.h"

#include <algorithm>

#include "hpl/comm/transport_choice.h"
#include "hpl/cpu/host.h"

namespace hpl {

TestRunner::TestRunner(const Grid& grid, Backend& backend, Emulator* emulator, TransportKind transport,
                       const Dat& dat, const Options& options)
    : grid_(grid),
      backend_(backend),
      emulator_(emulator),
      options_(options),
      threshold_(dat.threshold),
      transports_(open_transports(transport, grid, backend)),
      planner_(grid, backend, {emulator, options.moduli, options.emulate_from}, options.tuning),
      arena_(backend, largest_footprint(dat)) {}

std::size_t TestRunner::largest_footprint(const Dat& dat) const {
  std::size_t largest = 0;
  for (const Index n : dat.sizes) {
    for (const int nb : dat.block_sizes) {
      const std::optional<Plan> plan = planner_.plan(n, nb);
      if (!plan) continue;
      std::vector<Plan> plans = warm_up_plans(*plan, nb);
      plans.push_back(*plan);
      for (const Plan& each : plans) largest = std::max(largest, Footprint(each, grid_.shape).bytes());
    }
  }
  return largest;
}

TestResult TestRunner::run(const TestCase& test, const ProgressObserver& observer) {
  TestResult result;
  result.test = test;
  const std::optional<Plan> plan = planner_.plan(test.n, test.nb);
  if (!plan) {
    result.skip_reason = planner_.explain_misfit(test.n, test.nb);
    return result;
  }
  result.plan = *plan;
  result.workspace_bytes = bytes_of<double>(Footprint(*plan, grid_.shape).workspace());
  warm_up(*plan, test.nb);

  const System system(*plan, grid_, backend_, arena_, kNetlibSeed);
  if (options_.profiles) {
    TimedSolver solver(system, transports_, emulator_);
    measure(system, solver, observer, result);
    result.profiles = gather_profiles(solver);
  } else {
    Solver solver(system, transports_, emulator_);
    measure(system, solver, observer, result);
  }
  return result;
}

void TestRunner::measure(const System& system, Solver& solver, const ProgressObserver& observer,
                         TestResult& result) const {
  const double began = MPI_Wtime();
  system.generate();
  transports_.row->take_received();
  transports_.col->take_received();

  grid_.all.barrier();
  result.start_time = std::time(nullptr);
  const double start = MPI_Wtime();
  solver.solve(observer);
  result.seconds = grid_.all.max(MPI_Wtime() - start);
  result.end_time = std::time(nullptr);

  result.verdict = Verdict::kUnchecked;
  if (threshold_ > 0) {
    result.residual = measure_residual(system);
    result.verdict = result.residual.scaled < threshold_ ? Verdict::kPassed : Verdict::kFailed;
  }
  result.untimed_seconds = MPI_Wtime() - began - result.seconds;
}

std::vector<RankProfile> TestRunner::gather_profiles(TimedSolver& solver) const {
  const RankProfile mine{
      Communicator::world().rank(),     {grid_.my_row, grid_.my_col},     solver.take_seconds(),
      transports_.row->take_received(), transports_.col->take_received(), host::peak_resident_bytes()};
  std::vector<RankProfile> received(static_cast<std::size_t>(grid_.all.size()));
  grid_.all.gather_all(&mine, sizeof mine, received.data());
  std::vector<RankProfile> by_rank(received.size());
  for (const RankProfile& profile : received) by_rank[profile.rank] = profile;
  return by_rank;
}

/// Libraries load kernels and grow buffers on first use. Solving some other, smaller system gets that done
/// off the clock.
std::vector<Plan> TestRunner::warm_up_plans(const Plan& plan, Index nb) const {
  // Odd and even orders take different kernels.
  const Index order = std::min(plan.n, backend_.traits().warm_up_order + plan.n % 2);
  std::vector<Plan> plans{planner_.plan(order, nb).value()};
  if (plan.emulation.end > 0) {
    // A system of that order is too small to be emulated. This one is as small as gives every rank a product.
    Plan& smaller = plans.emplace_back(plan);
    smaller.n = std::min(plan.n, plan.block * (2 + std::max(grid_.shape.p, grid_.shape.q)));
    smaller.emulation.end = smaller.n;
  }
  return plans;
}

void TestRunner::warm_up(const Plan& plan, Index nb) {
  for (const Plan& smaller : warm_up_plans(plan, nb)) {
    if (smaller.emulation.end == 0) {
      if (smaller.n == warmed_up_.n && smaller.widest == warmed_up_.widest) continue;
      warmed_up_ = smaller;
    }
    const System system(smaller, grid_, backend_, arena_, kNetlibSeed + 1);
    system.generate();
    Solver(system, transports_, emulator_).solve([](double) {});
  }
}

}  // namespace hpl
