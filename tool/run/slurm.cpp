#include "tool/run/slurm.h"

namespace tool {
namespace {

/// The site or the user has chosen the plugin.
bool is_plugin_settled(const Environment& environment) {
  return environment.has("SLURM_MPI_TYPE") || environment.has("CRAYPE_VERSION");
}

bool has_plugin(Machine& machine, const std::string& srun, std::string_view name) {
  const Outcome& plugins =
      machine.toolchain.ask({srun, "--mpi=list"}, Command::context({}, machine.options.environment));
  return (plugins.output + plugins.errors).contains(name);
}

}  // namespace

std::optional<Allocation> Allocation::of(const Environment& environment) {
  if (!environment.has("SLURM_JOB_ID")) return {};
  const auto number = [&](const char* name) { return std::max(leading_number(environment.get(name)), 0L); };
  Allocation allocation{.nodes = static_cast<int>(std::max(number("SLURM_JOB_NUM_NODES"), 1L))};
  // The list has the form 72(x2),36.
  for (const std::string& group : split(environment.get("SLURM_JOB_CPUS_PER_NODE"), ',')) {
    const auto count = static_cast<int>(leading_number(group));
    if (allocation.processors == 0 || count < allocation.processors) allocation.processors = count;
  }
  const long mebibytes = environment.has("SLURM_MEM_PER_NODE")
                             ? number("SLURM_MEM_PER_NODE")
                             : number("SLURM_MEM_PER_CPU") * allocation.processors;
  allocation.memory = static_cast<std::uint64_t>(mebibytes) << 20;
  // The shell of salloc has only the second, whose form is 4 or a100:4.
  const std::string gpus =
      environment.get(environment.has("SLURM_GPUS_ON_NODE") ? "SLURM_GPUS_ON_NODE" : "SLURM_GPUS_PER_NODE");
  allocation.gpus = static_cast<int>(leading_number(gpus.substr(gpus.rfind(':') + 1)));
  return allocation;
}

std::string gpu_request(const Arguments& arguments, const Placement& placement) {
  const std::optional<Allocation> allocation = Allocation::of(arguments.options.environment);
  const bool managed = !allocation || allocation->gpus > 0 || arguments.run.gpus_per_node > 0;
  return managed && placement.gpus > 0 ? sformat("gpu:{}", placement.gpus) : "";
}

bool srun_can_start(Machine& machine, const Family* mpi) {
  const Environment& environment = machine.options.environment;
  return find_program("srun", environment) &&
         (mpi != family_with_id("openmpi") || is_plugin_settled(environment) ||
          has_plugin(machine, "srun", "pmix"));
}

Strings srun_words(BenchmarkBuild& build, const Allocation& allocation, const Family* mpi,
                   const Placement& placement) {
  // Slurm may count each hardware thread, so a rank that asked only for its threads would get half its cores.
  const int share = allocation.processors / placement.ranks_on_node();
  Strings words{"srun",
                sformat("--nodes={}", placement.nodes),
                sformat("--ntasks={}", placement.ranks),
                sformat("--cpus-per-task={}", std::max(share, placement.threads)),
                "--cpu-bind=cores",
                "--kill-on-bad-exit=1"};
  if (placement.nodes > 1) words.push_back(sformat("--ntasks-per-node={}", placement.ranks_on_node()));
  if (const std::string gpus = gpu_request(build.arguments, placement); !gpus.empty())
    words.push_back("--gres=" + gpus);
  if (share < placement.threads) words.emplace_back("--overcommit");
  // The shell of `srun --pty` is a step itself, and a new one would wait for it to end.
  if (build.machine.options.environment.has("SLURM_STEP_ID")) words.emplace_back("--overlap");
  add_mpi_plugin(build.machine, mpi, words);
  return words;
}

void add_mpi_plugin(Machine& machine, const Family* mpi, Strings& srun) {
  if (mpi == nullptr || is_plugin_settled(machine.options.environment)) return;
  const std::string wanted = mpi->id == "openmpi" ? "pmix" : "pmi2";
  if (has_plugin(machine, srun[0], wanted)) srun.push_back("--mpi=" + wanted);
}

}  // namespace tool
