#include "rules/fixes/install_advice.h"

#include "linkcheck/knowledge/compilers.h"
#include "linkcheck/machine/modules.h"

namespace rules {
namespace {

/// A module comes before a package, since the users of a cluster cannot install one.
std::string module_or(const Strings& modules, const std::string& installing) {
  if (modules.empty()) return installing;
  const Strings others(modules.begin(), modules.end() - 1);
  return sformat("run `module load {}`{}", modules.back(),
                 others.empty() ? "" : sformat(" (the site also has {})", some_of(others)));
}

Strings modules_here(Machine& machine, const Supply& supply) {
  return loadable_modules(machine.root(), machine.options.environment, supply.modules);
}

std::string how_to_install_in(Root& root, const Environment& environment, const Family& family) {
  return module_or(loadable_modules(root, environment, family.supply.modules),
                   install_advice(family, Distribution::of(root)));
}

std::string how_to_install_here(Machine& machine, const Family& family) {
  return how_to_install_in(machine.root(), machine.options.environment, family);
}

}  // namespace

std::string how_to_install(Replay& replay, const Family& family) {
  if (const RunSystem* system = replay.subject().system)
    return how_to_install_in(*system->root, replay.load()->request.environment, family);
  // This machine's modules and package manager do nothing for a sysroot.
  const bool cross = !replay.build().sysroot().empty() || !replay.options().sysroot.empty();
  return cross ? install_advice(family) : how_to_install_here(replay.machine(), family);
}

std::string how_to_install_runtime(Replay& replay, const Family& family, const std::string& soname) {
  Root& root = replay.loader().files().root();
  return module_or(loadable_modules(root, replay.load()->request.environment, family.supply.modules, soname),
                   advice_to_run(family.name, family.supply, Distribution::of(root), soname));
}

std::string how_to_install_tool(Machine& machine, const std::string& tool) {
  if (const Supply* supply = supply_of_tool(tool)) {
    return module_or(modules_here(machine, *supply),
                     advice_to_build(tool, *supply, Distribution::of(machine.root())));
  }
  if (tool == "nvcc") return how_to_install_here(machine, *family_with_id("cudart"));
  if (!tool.starts_with("mpi")) return {};
  if (const Family* named = family_hinted_by(tool, Role::Mpi)) return how_to_install_here(machine, *named);
  const Family& usual = *family_with_id("openmpi");
  Strings modules = modules_here(machine, family_with_id("mpich")->supply);
  append(modules, modules_here(machine, usual.supply));
  return module_or(modules, install_advice(usual, Distribution::of(machine.root())));
}

}  // namespace rules
