#include "tool/run/slurm.h"

namespace tool {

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
  return allocation;
}

Strings srun_words(Machine& machine, const Allocation& allocation, const Family* mpi,
                   const Placement& placement) {
  // Slurm may count each hardware thread, so a rank that asked only for its threads would get half its cores.
  const int share = allocation.processors / placement.ranks_on_node();
  Strings words{"srun",
                sformat("--nodes={}", placement.nodes),
                sformat("--ntasks={}", placement.ranks),
                sformat("--cpus-per-task={}", std::max(share, placement.threads)),
                "--cpu-bind=cores",
                "--kill-on-bad-exit=1"};
  if (share < placement.threads) words.emplace_back("--overcommit");
  // The shell of `srun --pty` is a step itself, and a new one would wait for it to end.
  if (machine.options.environment.has("SLURM_STEP_ID")) words.emplace_back("--overlap");
  add_mpi_plugin(machine, mpi, words);
  return words;
}

void add_mpi_plugin(Machine& machine, const Family* mpi, Strings& srun) {
  const Environment& environment = machine.options.environment;
  if (mpi == nullptr || environment.has("SLURM_MPI_TYPE") || environment.has("CRAYPE_VERSION")) return;
  const Outcome& plugins = machine.toolchain.ask({srun[0], "--mpi=list"}, Command::context({}, environment));
  const std::string wanted = mpi->id == "openmpi" ? "pmix" : "pmi2";
  if ((plugins.output + plugins.errors).contains(wanted)) srun.push_back("--mpi=" + wanted);
}

}  // namespace tool
