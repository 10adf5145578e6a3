// xhpl: read HPL.dat, run every test in it, report. Rank 0 alone reads and writes.

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "hpl/app/json_report.h"
#include "hpl/app/local_resources.h"
#include "hpl/app/options.h"
#include "hpl/app/output.h"
#include "hpl/app/report.h"
#include "hpl/app/test_runner.h"
#include "hpl/comm/node_grid.h"
#include "hpl/comm/roll_call.h"
#include "hpl/core/file.h"
#include "hpl/core/format.h"

namespace hpl {
namespace {

constexpr int kExitFailure = 1;
constexpr int kExitUsage = 2;
constexpr double kSecondsBetweenProgress = 5;

/// A failure that every rank knows of, so that all can leave in good order.
struct AgreedFailure {
  std::string message;
};

/// Collective. If `step` throws on any rank, all throw AgreedFailure with the message of the first.
void together(const Communicator& world, const std::function<void()>& step) {
  if (const std::string error = world.first_error(step); !error.empty()) throw AgreedFailure{error};
}

Output open_report(const Dat& dat) {
  if (dat.output_device == kStandardOutput) return {stdout, "standard output"};
  if (dat.output_device == kStandardError) return {stderr, "standard error"};
  return Output(dat.output_file);
}

Dat load_dat(const Communicator& world, const std::string& path) {
  std::string text;
  together(world, [&] {
    if (world.rank() != 0) return;
    const std::optional<std::string> content = read_file(path);
    if (!content) throw file_error("read", path);
    text = *content;
  });
  world.broadcast(text, 0);

  const DatReading reading = read_dat(text);
  const auto print = [&](const char* severity, const std::vector<DatProblem>& problems) {
    for (const auto& [line, column, message] : problems) {
      std::fprintf(stderr, "%s:%d:%d: %s: %s\n", path.c_str(), line, column, severity, message.c_str());
    }
  };
  together(world, [&] {
    if (world.rank() != 0) return;
    print("note", reading.netlib_misreads);
    print("error", reading.errors);
    if (!reading.dat) throw std::runtime_error("Illegal input in file " + path + ". Exiting ...");
  });
  return *reading.dat;
}

int ranks_needed(const Dat& dat, int available) {
  long long needed = 0;
  for (const GridShape& shape : dat.grids) needed = std::max(needed, 1LL * shape.p * shape.q);
  if (needed > available) {
    throw std::runtime_error(
        format("Need at least %lld processes for these tests; there are %d", needed, available));
  }
  return static_cast<int>(needed);
}

/// Prints on standard error, away from the results.
ProgressObserver progress_printer() {
  return [start = 0.0, last = 0.0, shown = 0.0](double fraction) mutable {
    const double now = MPI_Wtime();
    if (fraction == 0) start = last = now;
    if (now - last < kSecondsBetweenProgress || fraction - shown < 0.01) return;
    std::fputs(text_progress(fraction, now - start).c_str(), stderr);
    last = now;
    shown = fraction;
  };
}

/// The node of each rank of a grid of that shape.
std::vector<int> nodes_of(GridShape shape, const std::vector<Placement>& placements) {
  std::vector<int> nodes(static_cast<std::size_t>(shape.p) * shape.q);
  for (std::size_t rank = 0; rank < nodes.size(); ++rank) nodes[rank] = placements[rank].node;
  return nodes;
}

std::optional<GridShape> choose_node_grid(GridShape shape, const Platform& platform, const Options& options) {
  return options.chooses_node_grid ? best_node_grid(nodes_of(shape, platform.placements), shape)
                                   : options.node_grid;
}

/// Collective over the ranks that compute. All throw the same error if they cannot work together.
Platform survey(const Communicator& ranks, Backend& backend, const LocalResources& resources, const Dat& dat,
                const Options& options) {
  Platform platform{backend.traits(),
                    MpiSession::library(),
                    Communicator::world().size(),
                    gather_placements(ranks, backend.traits(), resources.is_far_from_gpu()),
                    {}};
  check_gpu_counts(platform.placements);
  for (const GridShape shape : dat.grids) {
    if (options.node_grid) check_node_grid(nodes_of(shape, platform.placements), shape, *options.node_grid);
  }
  const bool shares_gpu = ranks_on_gpu(platform.placements, ranks.rank()) > 1;
  platform.transport = choose_transport(options.transport, ranks, backend, shares_gpu);
  return platform;
}

/// What every test of a run shares.
struct Run {
  const Options& options;
  const Dat& dat;
  JsonReport& json;
  std::unique_ptr<Backend> backend{};
  std::unique_ptr<Emulator> emulator{};
  Platform platform{};
  Output report{};
  std::vector<TestResult> results{};
};

void run_grid(const Communicator& members, GridShape shape, Run& run) {
  const Dat& dat = run.dat;
  const std::optional<GridShape> node_grid = choose_node_grid(shape, run.platform, run.options);
  const int place = node_grid ? place_in_grid(nodes_of(shape, run.platform.placements), shape, *node_grid,
                                              dat.rank_order, members.rank())
                              : members.rank();
  const Grid grid(members.split(0, place), shape, dat.rank_order);
  TestRunner runner(grid, *run.backend, run.emulator.get(), run.platform.transport.kind, dat, run.options);
  for (const Index n : dat.sizes) {
    for (const int nb : dat.block_sizes) {
      for (const std::string& variant : variant_codes(dat)) {
        const ProgressObserver observer = members.rank() == 0 ? progress_printer() : [](double) {};
        run.results.push_back(runner.run({variant, n, nb, shape, node_grid}, observer));
        run.json.add(run.results.back());
        run.report.write(text_result(run.results.back(), run.results.size() == 1, run.options));
      }
    }
  }
}

/// Returns whether every test passed.
bool run_tests(const Communicator& world, const Options& options, LocalResources& resources,
               JsonReport& json) {
  const Dat dat = load_dat(world, options.input);
  int needed = 0;
  together(world, [&] { needed = ranks_needed(dat, world.size()); });

  // Ranks that no grid uses take no share of a GPU or of the processors.
  const bool computes = world.rank() < needed;
  const Communicator computing = world.split(computes, world.rank());
  const Communicator node = computing.node();
  Run run{options, dat, json};
  together(world, [&] {
    if (computes) run.backend = resources.make_backend(node);
    if (computes && options.emulates) run.emulator = run.backend->make_emulator();
  });
  together(world, [&] {
    if (computes) run.platform = survey(computing, *run.backend, resources, dat, options);
  });
  together(world, [&] {
    if (world.rank() != 0) return;
    run.report = open_report(dat);
    json.begin_tests(dat, run.platform, options);
    run.report.write(text_header(dat, run.platform, options));
  });

  for (const GridShape shape : dat.grids) {
    const bool member = world.rank() < shape.p * shape.q;
    const Communicator members = world.split(member, world.rank());
    if (member) {
      run_grid(members, shape, run);
      members.barrier();  // The next wait has no limit, so no rank of the grid may hang in it unnoticed.
    }
    world.sleeping_barrier();
  }
  run.report.write(text_summary(run.results, dat.threshold > 0));
  json.finish(all_passed(run.results));
  return !world.any(!all_passed(run.results));
}

int run_command(const Options& options, LocalResources& resources) {
  const Communicator world = Communicator::world();
  const bool misused = !options.error.empty();
  if (options.help && !misused) {
    if (world.rank() == 0) std::fputs(usage().c_str(), stdout);
    return 0;
  }

  const RollCall roll_call(world);
  JsonReport json;
  try {
    together(world, [&] {
      if (world.rank() == 0 && !options.json.empty()) json = JsonReport(options.json);
    });
    if (misused) throw AgreedFailure{options.error};
    return run_tests(world, options, resources, json) ? 0 : kExitFailure;
  } catch (const AgreedFailure& failure) {
    if (world.rank() == 0 && misused)
      std::fprintf(stderr, "xhpl: %s; see xhpl --help\n", options.error.c_str());
    if (world.rank() == 0 && !misused) std::fprintf(stderr, "HPL ERROR: %s\n", failure.message.c_str());
    json.refuse(failure.message);
    return misused ? kExitUsage : kExitFailure;
  }
}

/// MPI's start can end the program, and the last run's verdict must not then pass for this one's. No rank
/// knows yet whether it is the one that writes, so each empties the file if there is one.
void discard_last_results(const Options& options) {
  if (options.help) return;
  [[maybe_unused]] const int status = truncate(options.json.c_str(), 0);
}

}  // namespace
}  // namespace hpl

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): see MpiSession.
  const hpl::Options options = hpl::parse_options({argv + 1, argv + argc});
  hpl::discard_last_results(options);
  hpl::set_wait_limit(options.wait_limit());
  hpl::LocalResources resources(options);
  const hpl::MpiSession mpi(argc, argv);
  return hpl::run_command(options, resources);
}
