#include "tool/run/batch_script.h"

#include <filesystem>

#include "linkcheck/shell/shell.h"

namespace tool {

std::string batch_script(BenchmarkBuild& build) {
  constexpr long kMarginMinutes = 15;
  const RunSettings& run = build.arguments.run;
  const long seconds = std::max(run.time_limit, 2 * run.time).count();
  Strings lines{"#!/bin/sh", "#SBATCH --job-name=hpl", sformat("#SBATCH --nodes={}", std::max(run.nodes, 1)),
                "#SBATCH --exclusive", "#SBATCH --mem=0"};
  if (seconds > 0) lines.push_back(sformat("#SBATCH --time={}", seconds / 60 + kMarginMinutes));
  // With --exclusive, asking for one GPU allots all of the node's.
  if (build.uses_gpu()) lines.emplace_back("#SBATCH --gres=gpu:1");
  Strings command{std::filesystem::read_symlink("/proc/self/exe")};
  append(command, build.arguments.as_given);
  std::erase(command, "--sbatch");
  append(lines, {"set -e", "cd " + shell_quote(build.machine.options.folder), "exec " + shell_join(command)});
  return join(lines, "\n") + '\n';
}

}  // namespace tool
