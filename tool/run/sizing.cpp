#include "tool/run/sizing.h"

#include <cmath>
#include <set>

#include "linkcheck/support/error.h"
#include "tool/run/hardware.h"
#include "tool/run/slurm.h"

namespace tool {
namespace {

/// The rest is for panels and MPI's buffers; on the host, for the system too.
constexpr double kHostShare = 0.80;
constexpr double kGpuShare = 0.92;
/// Emulated FP64 has wider panels and a workspace, and on a grid more of both.
constexpr double kEmulatingGpuShare = 0.88;
constexpr double kEmulatingGridShare = 0.72;
/// About what a long run reaches of DGEMM's rate.
constexpr double kEfficiency = 0.88;

int count_nodes(const RunSettings& run, const Allocation& allocation) {
  if (run.nodes > 0) return run.nodes;
  if (run.hostfile.empty()) return allocation.nodes;
  std::set<std::string> hosts;
  for (const std::string& line : split(read_file(run.hostfile), '\n')) {
    const Strings words = split_blanks(replace_all(line.substr(0, line.find('#')), ":", " "));
    if (!words.empty()) hosts.insert(words[0]);
  }
  if (hosts.empty()) throw Error(sformat("{} names no host", run.hostfile));
  return static_cast<int>(hosts.size());
}

std::uint64_t host_memory(const Environment& environment) {
  const std::uint64_t allotted = Allocation::of(environment).value_or(Allocation{}).memory;
  return allotted > 0 ? std::min(allotted, free_memory()) : free_memory();
}

double usual_share(const RunSettings& run, bool in_gpu_memory, int ranks) {
  if (!in_gpu_memory) return kHostShare;
  if (!run.emulates_fp64()) return kGpuShare;
  return ranks == 1 ? kEmulatingGpuShare : kEmulatingGridShare;
}

}  // namespace

Placement choose_placement(BenchmarkBuild& build, bool on_gpu, int ranks) {
  const RunSettings& run = build.arguments.run;
  const std::optional<Allocation> allocation = Allocation::of(build.machine.options.environment);
  Placement placement{.nodes = count_nodes(run, allocation.value_or(Allocation{})), .hostfile = run.hostfile};
  if (placement.nodes > 1 && run.hostfile.empty() && !allocation && build.arguments.build.launcher.empty()) {
    throw Error(
        "--nodes needs --hostfile, --launcher or a Slurm allocation; --sbatch prints a script that gets one");
  }
  const int cores = allocation && allocation->processors > 0
                        ? std::min(usable_cores(), allocation->processors)
                        : usable_cores();
  // The bundled solver overlaps its panels with threads; netlib's is at its best with a rank on each core.
  const bool threaded = build.replay().tree() == nullptr;
  const int per_node = on_gpu            ? build.machine.local_gpu_count()
                       : run.threads > 0 ? cores / run.threads
                       : threaded        ? std::min(memory_domains(), cores)
                                         : cores;
  placement.ranks = run.ranks > 0 ? run.ranks : ranks > 0 ? ranks : placement.nodes * std::max(per_node, 1);
  const int on_each = placement.ranks_on_node();
  placement.threads = run.threads > 0 ? run.threads : std::max(cores / on_each, 1);
  // Launchers count cores for themselves, and would bind outside a mask or a quota.
  const bool whole_machine = usable_processors() == sysconf(_SC_NPROCESSORS_ONLN) || allocation;
  placement.bind_to_cores = on_each > 1 && on_each * placement.threads <= cores && whole_machine;
  return placement;
}

Problem choose_problem(BenchmarkBuild& build, const Placement& placement, bool on_gpu, double dgemm_gflops) {
  const RunSettings& run = build.arguments.run;
  const bool bundled = build.replay().tree() == nullptr;
  const bool in_gpu_memory = on_gpu && bundled;
  Problem problem{.block_size = !on_gpu ? 256 : bundled ? 1024 : 768};
  // As square as can be, and no taller than wide: the panel is the slow direction.
  for (int p = 1; p * p <= placement.ranks; ++p) {
    if (placement.ranks % p == 0) problem.p = p;
  }
  problem.q = placement.ranks / problem.p;

  const int gpus = std::min(build.machine.local_gpu_count(), placement.ranks_on_node());
  const double per_node = in_gpu_memory ? static_cast<double>(free_gpu_memory(build.machine)) * gpus
                                        : static_cast<double>(host_memory(build.machine.options.environment));
  const double share =
      run.memory.empty() ? usual_share(run, in_gpu_memory, placement.ranks) : parse_share(run.memory);
  double size = std::sqrt(share * per_node * placement.nodes / sizeof(double));
  if (!run.time.empty()) {
    const auto seconds = static_cast<double>(parse_duration(run.time, "--time").count());
    size = std::min(size, std::cbrt(1.5 * seconds * kEfficiency * dgemm_gflops * 1e9));
  }
  // FERMI's panel buffer holds 2^27 numbers.
  if (on_gpu && !bundled) size = std::min(size, std::ldexp(problem.p, 27) / problem.block_size);
  problem.size =
      std::max<std::int64_t>(static_cast<std::int64_t>(size) / problem.block_size, 1) * problem.block_size;
  return problem;
}

std::chrono::seconds parse_duration(const std::string& text, std::string_view option) {
  const std::string unit = text.substr(std::min(text.find_first_not_of("0123456789"), text.size()));
  const long seconds = leading_number(text) * (unit == "h"                    ? 3600
                                               : unit == "m" || unit == "min" ? 60
                                               : unit.empty() || unit == "s"  ? 1
                                                                              : 0);
  if (seconds <= 0 && !text.empty())
    throw Error(sformat("{}: `{}` is not a time such as 60s, 10m or 2h", option, text));
  return std::chrono::seconds(seconds);
}

double parse_share(const std::string& text) {
  char* end = nullptr;
  const double percent = std::strtod(text.c_str(), &end);
  const bool valid = end == std::string_view("%") && percent > 0 && percent <= 100;
  if (!valid && !text.empty()) throw Error(sformat("--memory: `{}` is not a share such as 80%", text));
  return percent / 100;
}

}  // namespace tool
