// xhpl: read HPL.dat, run every test in it, report. Rank 0 alone reads and writes.

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "hpl/app/json_report.h"
#include "hpl/app/options.h"
#include "hpl/app/output.h"
#include "hpl/app/report.h"
#include "hpl/app/test_case.h"
#include "hpl/core/file.h"
#include "hpl/core/format.h"
#include "hpl/cpu/cpu_backend.h"

#ifdef HPL_WITH_CUDA
#include "hpl/cuda/cuda_backend.h"
#endif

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
  std::string error;
  try {
    step();
  } catch (const std::exception& failure) {
    error = failure.what();
  }
  const auto first_failed = static_cast<int>(world.min(error.empty() ? world.size() : world.rank()));
  if (first_failed == world.size()) return;
  world.broadcast(error, first_failed);
  throw AgreedFailure{error};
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

/// Throws if that back end cannot be had, and never substitutes the other.
std::unique_ptr<Backend> make_backend(bool use_cuda, const Communicator& node) {
  if (!use_cuda) return make_cpu_backend(node.size());
#ifdef HPL_WITH_CUDA
  return make_cuda_backend(node.rank());
#else
  throw std::runtime_error("this xhpl was built without CUDA; rebuild it, or run it with --backend=cpu");
#endif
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

void run_grid(const Grid& grid, const Dat& dat, Backend& backend, Arithmetic arithmetic, const Output& report,
              JsonReport& json, std::vector<TestResult>& results) {
  TestRunner runner(grid, backend, arithmetic);
  for (const Index n : dat.sizes) {
    for (const int nb : dat.block_sizes) {
      for (const std::string& variant : variant_codes(dat)) {
        const ProgressObserver observer = grid.all.rank() == 0 ? progress_printer() : [](double) {};
        results.push_back(runner.run({variant, n, nb, grid.shape}, dat.threshold, observer));
        json.add(results.back());
        report.write(text_result(results.back(), results.size() == 1, arithmetic));
      }
    }
  }
}

/// Returns whether every test passed.
bool run(const Communicator& world, const Options& options, JsonReport& json) {
  const Dat dat = load_dat(world, options.input);
  int needed = 0;
  together(world, [&] { needed = ranks_needed(dat, world.size()); });

  // Ranks that no grid uses take no GPU, and no share of the processors.
  const bool computes = world.rank() < needed;
  const Communicator node = world.split(computes, world.rank()).node();
  std::unique_ptr<Backend> backend;
  std::unique_ptr<Emulator> emulator;
  together(world, [&] {
    if (computes) backend = make_backend(options.use_cuda, node);
    if (computes && options.emulates) emulator = backend->make_emulator();
  });
  const Arithmetic arithmetic{emulator.get(), options.moduli};

  const int sharers = computes ? count_sharers(node, *backend) : 0;

  Output report;
  together(world, [&] {
    if (world.rank() != 0) return;
    report = open_report(dat);
    const Platform platform{backend->traits(), MpiSession::library(),   world.size(),
                            sharers,           needs_staging(*backend), arithmetic};
    json.begin_tests(dat, platform);
    report.write(text_header(dat, platform));
  });

  std::vector<TestResult> results;
  for (const GridShape& shape : dat.grids) {
    const bool member = world.rank() < shape.p * shape.q;
    Communicator members = world.split(member, world.rank());
    if (member)
      run_grid(Grid(std::move(members), shape, dat.rank_order), dat, *backend, arithmetic, report, json,
               results);
    world.sleeping_barrier();
  }
  report.write(text_summary(results, dat.threshold > 0));
  json.finish(all_passed(results));
  return !world.any(!all_passed(results));
}

int run_command(const Options& options) {
  const Communicator world = Communicator::world();
  const bool misused = !options.error.empty();
  if (options.help && !misused) {
    if (world.rank() == 0) std::fputs(usage().c_str(), stdout);
    return 0;
  }

  JsonReport json;
  try {
    together(world, [&] {
      if (world.rank() == 0 && !options.json.empty()) json = JsonReport(options.json);
    });
    if (misused) throw AgreedFailure{options.error};
    return run(world, options, json) ? 0 : kExitFailure;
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
  const hpl::MpiSession mpi(argc, argv);
  return hpl::run_command(options);
}
