#include "tool/run/sizing.h"

#include <climits>
#include <cmath>
#include <ranges>
#include <set>

#include "hpl/lu/plan.h"
#include "linkcheck/machine/hardware.h"
#include "linkcheck/replay/blas_in_use.h"
#include "linkcheck/support/error.h"
#include "tool/run/slurm.h"

namespace tool {
namespace {

/// The default shares of memory for the matrix. The rest is for panels wide enough to run at full speed, for
/// MPI's buffers and, on the host, for the system.
constexpr double kHostShare = 0.80;
constexpr double kGpuShare = 0.92;
/// Emulated FP64 has wider panels and a workspace, and on a grid it has more of both.
constexpr double kEmulatingGpuShare = 0.88;
constexpr double kEmulatingGridShare = 0.72;
/// `ulimit -v` also counts what a rank maps and hardly touches: MPI's libraries and segments, and for each
/// thread a stack, a malloc arena and a buffer of the BLAS.
constexpr std::uint64_t kMappedByRank = std::uint64_t{512} << 20;
constexpr std::uint64_t kMappedByThread = std::uint64_t{256} << 20;
/// A long run reaches about this share of DGEMM's rate.
constexpr double kEfficiency = 0.88;

int hosts_in(const std::string& hostfile) {
  std::set<std::string> hosts;
  for (const std::string& line : split(read_file(hostfile), '\n')) {
    const Strings words = split_blanks(replace_all(line.substr(0, line.find('#')), ":", " "));
    if (!words.empty()) hosts.insert(words[0]);
  }
  if (hosts.empty()) throw Error(sformat("{} names no host", hostfile));
  return static_cast<int>(hosts.size());
}

int count_nodes(const Arguments& arguments, const std::optional<Allocation>& allocation) {
  const RunSettings& run = arguments.run;
  const int available = !run.hostfile.empty() ? hosts_in(run.hostfile) : allocation ? allocation->nodes : 1;
  // The user's launcher may reach nodes that we know nothing of.
  if (run.nodes <= available || !arguments.build.launcher.empty())
    return run.nodes > 0 ? run.nodes : available;
  if (run.hostfile.empty() && !allocation)
    throw Error(
        "--nodes needs --hostfile, --launcher or a Slurm allocation; --sbatch prints a script that gets one");
  throw Error(sformat("--nodes asks for {}, but {} has only {}", run.nodes,
                      run.hostfile.empty() ? "the allocation" : run.hostfile, available));
}

/// The GPUs that each node offers; 0 if that cannot be told from here.
int gpus_on_node(BenchmarkBuild& build, const std::optional<Allocation>& allocation) {
  const int asked = build.arguments.run.gpus_per_node;
  const int visible = build.machine.local_gpu_count();
  const int allotted = allocation ? allocation->gpus : 0;
  if (allotted > 0 && asked > allotted)
    throw Error(sformat("--gpus-per-node asks for {}, but the allocation has only {}", asked, allotted));
  if (asked > visible && !may_leave_this_node(build.arguments))
    throw Error(sformat("--gpus-per-node asks for {}, but CUDA sees only {} here", asked, visible));
  if (asked > 0) return asked;
  // The shell of salloc may see all the GPUs of a node, or those of the login node.
  return allotted > 0 && visible > 0 ? std::min(allotted, visible) : std::max(allotted, visible);
}

bool is_in_gpu_memory(const BenchmarkBuild& build) { return build.uses_gpu() && build.is_bundled_solver(); }

bool gpus_use_host_memory(BenchmarkBuild& build) {
  return std::ranges::any_of(build.machine.local_gpus(), &LocalGpu::uses_host_memory);
}

/// The memory of one node that can hold the matrix, given that the host has `host_bytes` for us. It is 0 if
/// that is in GPUs that do not tell theirs, or that are on other nodes.
std::uint64_t memory_of_node(BenchmarkBuild& build, const Placement& placement, std::uint64_t host_bytes) {
  if (is_in_gpu_memory(build) && !gpus_use_host_memory(build)) {
    // Ranks take the devices in CUDA's order.
    auto used = build.machine.local_gpus() | std::views::take(placement.gpus);
    if (used.empty()) return 0;
    return std::ranges::min(used, {}, &LocalGpu::free_bytes).free_bytes *
           static_cast<std::uint64_t>(placement.gpus);
  }
  const std::uint64_t allotted =
      Allocation::of(build.machine.options.environment).value_or(Allocation{}).memory;
  return allotted > 0 ? std::min(allotted, host_bytes) : host_bytes;
}

std::uint64_t memory_of_rank(BenchmarkBuild& build, const Placement& placement,
                             const hpl::MemoryLimit& memory) {
  const std::uint64_t share = memory_of_node(build, placement, memory.shared_bytes) /
                              static_cast<std::uint64_t>(placement.ranks_on_node());
  if (is_in_gpu_memory(build)) return share;
  const std::uint64_t mapped =
      kMappedByRank + kMappedByThread * static_cast<std::uint64_t>(placement.threads);
  if (memory.process_bytes <= mapped) {
    throw Error(
        sformat("ulimit leaves a rank {} MiB, and MPI and the BLAS may map {} MiB before the matrix; raise "
                "it, or give fewer --threads, or give --dat",
                memory.process_bytes >> 20, mapped >> 20));
  }
  return std::min(share, memory.process_bytes - mapped);
}

double default_share(BenchmarkBuild& build, int ranks) {
  if (!is_in_gpu_memory(build) || gpus_use_host_memory(build)) return kHostShare;
  if (!build.arguments.run.emulates_fp64()) return kGpuShare;
  return ranks == 1 ? kEmulatingGpuShare : kEmulatingGridShare;
}

/// The grid is as square as can be, and no taller than wide, since the panel is the slow direction.
hpl::GridShape grid_for(int ranks) {
  int rows = 1;
  for (int p = 1; p * p <= ranks; ++p) {
    if (ranks % p == 0) rows = p;
  }
  return {rows, ranks / rows};
}

/// The problem without its size.
Problem shape_of_problem(BenchmarkBuild& build, int ranks) {
  const RunSettings& run = build.arguments.run;
  const GpuFork* fork = build.gpu_fork();
  const int usual_block_size = fork != nullptr ? fork->block_size : build.uses_gpu() ? 1024 : 256;
  const hpl::GridShape grid =
      run.grid_rows > 0 ? hpl::GridShape{run.grid_rows, run.grid_columns} : grid_for(ranks);
  return {0, run.block_size > 0 ? run.block_size : usual_block_size, grid.p, grid.q};
}

std::int64_t whole_blocks(double order, int block_size) {
  return std::max<std::int64_t>(static_cast<std::int64_t>(order) / block_size, 1) * block_size;
}

bool includes_this_node(const DgemmProbe& probe) {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  // An MPI may give the name with its domain or without.
  const std::string ours = split(name.data(), '.')[0];
  return std::ranges::any_of(probe.nodes,
                             [&](const std::string& node) { return split(node, '.')[0] == ours; });
}

}  // namespace

int requested_ranks(const Arguments& arguments) {
  const RunSettings& run = arguments.run;
  const int in_grid = run.grid_rows * run.grid_columns;
  if (run.ranks > 0 && in_grid > 0 && run.ranks != in_grid)
    throw Error(sformat("--ranks asks for {}, but --grid has {}", run.ranks, in_grid));
  const int ranks = std::max(run.ranks, in_grid);
  const int launched = ranks_in_launcher(arguments.build.launcher).value_or(ranks);
  if (ranks > 0 && ranks != launched) {
    throw Error(sformat("{} asks for {}, but --launcher starts {}", run.ranks > 0 ? "--ranks" : "--grid",
                        ranks, launched));
  }
  return launched;
}

bool may_leave_this_node(const Arguments& arguments) {
  return !arguments.build.launcher.empty() || !arguments.run.hostfile.empty() ||
         Allocation::of(arguments.options.environment);
}

Placement choose_placement(BenchmarkBuild& build, int ranks) {
  const RunSettings& run = build.arguments.run;
  const std::optional<Allocation> allocation = Allocation::of(build.machine.options.environment);
  Placement placement{.nodes = count_nodes(build.arguments, allocation), .hostfile = run.hostfile};
  const int cores = allocation && allocation->processors > 0
                        ? std::min(usable_cores(), allocation->processors)
                        : usable_cores();
  const int gpus = build.uses_gpu() ? gpus_on_node(build, allocation) : 0;
  // The bundled solver overlaps its panels with threads; netlib's is at its best with a rank on each core.
  const bool uses_threads =
      build.replay().build().wants_blas_threads() && serial_blas(build.replay()) == nullptr;
  const int per_node = build.uses_gpu()  ? gpus
                       : run.threads > 0 ? cores / run.threads
                       : uses_threads    ? std::min(memory_domains(), cores)
                                         : cores;
  const int requested = requested_ranks(build.arguments);
  placement.ranks = requested > 0 ? requested : ranks > 0 ? ranks : placement.nodes * std::max(per_node, 1);
  const int on_each = placement.ranks_on_node();
  if (build.uses_gpu() && gpus == 0 && requested == 0 && ranks == 0)
    throw Error("this host has no GPU to size the run by; give --gpus-per-node or --ranks, or --sbatch");
  if (build.uses_gpu()) placement.gpus = gpus > 0 ? std::min(gpus, on_each) : on_each;
  // Launchers fill one node after another, so 5 ranks that are offered 4 nodes take only 3.
  placement.nodes = (placement.ranks + on_each - 1) / on_each;
  placement.threads = run.threads > 0 ? run.threads : std::max(cores / on_each, 1);
  // Launchers count cores for themselves, and would bind outside an affinity mask or a quota.
  const bool whole_machine = usable_processors() == sysconf(_SC_NPROCESSORS_ONLN) || allocation;
  placement.bind_to_cores = on_each > 1 && on_each * placement.threads <= cores && whole_machine;
  return placement;
}

void require_planned_nodes(const Placement& placement, const DgemmProbe& probe) {
  if (std::ssize(probe.nodes) >= placement.nodes) return;
  throw Error(
      sformat("the run is sized for {} nodes, but the launcher started its ranks on {} ({}); correct the "
              "launcher, the host file or --nodes",
              placement.nodes, probe.nodes.size(), join({probe.nodes.begin(), probe.nodes.end()}, ", ")));
}

RunLimits limits_of(BenchmarkBuild& build, const Placement& placement, const hpl::MemoryLimit& memory,
                    const DgemmProbe* probe) {
  const bool own_launcher = !build.arguments.build.launcher.empty();
  // The limits of a shell on a login node say nothing about the nodes that it starts ranks on.
  const bool our_limits_hold =
      !may_leave_this_node(build.arguments) || (probe != nullptr && includes_this_node(*probe));
  const int unseen_nodes = own_launcher ? 0 : placement.nodes;
  return {.ranks = placement.ranks,
          .bytes_per_node = memory_of_node(build, placement,
                                           our_limits_hold ? memory.shared_bytes : memory.installed_bytes),
          .nodes = probe != nullptr ? static_cast<int>(probe->nodes.size()) : unseen_nodes,
          .bytes_per_rank = our_limits_hold && !is_in_gpu_memory(build) ? memory.process_bytes : 0};
}

Workload size_as_given(BenchmarkBuild& build, const Placement& placement, const RunLimits& limits) {
  Problem problem = shape_of_problem(build, placement.ranks);
  problem.size = build.arguments.run.size;
  const std::uint64_t needed = hpl::least_bytes_on_a_rank(problem.size, {problem.p, problem.q});
  const std::uint64_t available =
      limits.bytes_per_node / static_cast<std::uint64_t>(placement.ranks_on_node());
  if (available > 0 && needed > available) {
    throw Error(sformat("--n {} needs {} MiB for each rank, and each can have {} MiB", problem.size,
                        needed >> 20, available >> 20));
  }
  return {.problem = problem};
}

Workload size_by_memory(BenchmarkBuild& build, const Placement& placement, const hpl::MemoryLimit& memory) {
  const double asked_share = build.arguments.run.memory_share;
  const GpuFork* fork = build.gpu_fork();
  const Problem shape = shape_of_problem(build, placement.ranks);
  const int block_size = shape.block_size;
  const hpl::GridShape grid{shape.p, shape.q};
  const std::uint64_t rank_bytes = memory_of_rank(build, placement, memory);
  if (rank_bytes == 0 && is_in_gpu_memory(build)) {
    throw Error(
        "nvidia-smi here tells of no free GPU memory to size the run by; give --n or --dat, or --sbatch to "
        "size it on a compute node");
  }
  const double values = static_cast<double>(rank_bytes) * placement.ranks / sizeof(double);
  const double share = asked_share > 0 ? asked_share : default_share(build, placement.ranks);
  const std::int64_t wanted = whole_blocks(std::sqrt(share * values), block_size);

  std::int64_t size =
      fork != nullptr ? std::min(wanted, whole_blocks(grid.p * fork->panel_entries / block_size, block_size))
                      : wanted;
  while (size > block_size && hpl::least_bytes_on_a_rank(size, grid) > rank_bytes) size -= block_size;

  Workload workload{.problem = {size, block_size, grid.p, grid.q}};
  if (asked_share > 0 && size < wanted) {
    workload.remarks.push_back(
        sformat("--memory cannot be met: N = {} fills {:.0f}%, and the solver's panels allow no more", size,
                100 * std::pow(size, 2) / values));
  }
  return workload;
}

void fit_to_time(Workload& workload, std::chrono::seconds time, double dgemm_gflops) {
  // A run that is a tenth short is closer to what was asked for than two smaller tests would be.
  constexpr double kTolerance = 0.1;
  Problem& problem = workload.problem;
  const double cube = 1.5 * static_cast<double>(time.count()) * kEfficiency * dgemm_gflops * 1e9;
  const double repeats = std::max(std::ceil(cube / std::pow(problem.size, 3) - kTolerance), 1.0);
  if (repeats > kMostRepeats) {
    throw Error(
        sformat("--time cannot be met: memory allows N = {}, which would have to be solved {:.0f} times, "
                "and an HPL.dat can repeat a test {} times",
                problem.size, repeats, kMostRepeats));
  }
  workload.repeats = static_cast<int>(repeats);
  const std::int64_t size =
      whole_blocks(std::cbrt(cube / repeats) + problem.block_size / 2.0, problem.block_size);
  if (size < problem.size) workload.remarks.clear();  // Memory no longer sets the size.
  problem.size = std::min(problem.size, size);
  if (workload.repeats > 1) {
    workload.remarks.push_back(
        sformat("no problem that fits in memory takes {} s, so N = {} is solved over and over", time.count(),
                problem.size));
  }
}

}  // namespace tool
