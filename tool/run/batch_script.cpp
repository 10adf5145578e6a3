#include "tool/run/batch_script.h"

#include <filesystem>

#include "linkcheck/shell/shell.h"
#include "linkcheck/support/error.h"
#include "tool/run/sizing.h"
#include "tool/run/users_dat.h"

namespace tool {
namespace {

/// With no count to go by, it asks for one: --exclusive then allots all of the node's, and the run asks for
/// those.
int gpus_to_ask_for(const Arguments& arguments) {
  const RunSettings& run = arguments.run;
  if (run.gpus_per_node > 0) return run.gpus_per_node;
  int ranks = requested_ranks(arguments);
  if (ranks == 0 && !run.dat.empty()) ranks = UsersDat(run.dat).ranks();
  return Placement{.ranks = std::max(ranks, 1), .nodes = std::max(run.nodes, 1)}.ranks_on_node();
}

std::string users_directive(const std::string& option) {
  // sbatch reads quotes in a directive, but has no way to escape every character.
  if (!option.starts_with('-') || option.find_first_of("\n\r\"\\") != std::string::npos)
    throw Error(
        sformat("--sbatch-option: {:?} is not one option of sbatch, such as --partition=gpu", option));
  return sformat("#SBATCH {}",
                 option.find_first_of(" \t'#") == std::string::npos ? option : '"' + option + '"');
}

Strings without_batch_options(const Strings& words) {
  Strings kept;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at] == "--sbatch-option") {
      ++at;
    } else if (!matches_any("--sbatch --sbatch-option=*", words[at])) {
      kept.push_back(words[at]);
    }
  }
  return kept;
}

}  // namespace

std::string batch_script(BenchmarkBuild& build) {
  constexpr long kMarginMinutes = 15;
  const RunSettings& run = build.arguments.run;
  const long seconds = std::max(run.time_limit, 2 * run.time).count();
  Strings lines{"#!/bin/sh", "#SBATCH --job-name=hpl", sformat("#SBATCH --nodes={}", std::max(run.nodes, 1)),
                "#SBATCH --exclusive", "#SBATCH --mem=0"};
  if (seconds > 0) lines.push_back(sformat("#SBATCH --time={}", seconds / 60 + kMarginMinutes));
  if (build.uses_gpu()) lines.push_back(sformat("#SBATCH --gres=gpu:{}", gpus_to_ask_for(build.arguments)));
  // They come last, so that they override ours.
  for (const std::string& option : run.sbatch_options) lines.push_back(users_directive(option));
  Strings command{std::filesystem::read_symlink("/proc/self/exe")};
  append(command, without_batch_options(build.arguments.as_given));
  append(lines, {"set -e", "cd " + shell_quote(build.machine.options.folder), "exec " + shell_join(command)});
  return join(lines, "\n") + '\n';
}

}  // namespace tool
