#include "linkcheck/machine/machine.h"

#include "linkcheck/support/parallel.h"

namespace linkcheck {

bool runs_on_this_machine(Target target) {
  return target == host_target() ||
         (target == processor_named("i386")->target && host_target() == processor_named("x86_64")->target);
}

RunSystem& Machine::system_at(const std::string& sysroot) {
  if (sysroot.empty() || sysroot == "/") return host_;
  std::unique_ptr<RunSystem>& system = sysroots_[sysroot];
  if (!system) system = std::make_unique<RunSystem>(std::make_unique<FolderRoot>(sysroot));
  return *system;
}

std::vector<std::shared_ptr<const Preprocessed>> Machine::preprocess(
    const std::vector<Compilation>& compilations) {
  const auto known = [&](std::size_t index) -> std::shared_ptr<const Preprocessed>& {
    Strings key = compilations[index].compiler.words();
    append(key, {compilations[index].compiler.folder, compilations[index].source});
    return preprocessed_[key];
  };
  std::vector<std::shared_ptr<const Preprocessed>> results;
  std::vector<std::size_t> wanted;
  for (std::size_t index = 0; index < compilations.size(); ++index) {
    results.push_back(known(index));
    // A rejected flag has a place in the user's text, which each edit may move.
    if (!results[index] || !results[index]->rejected.empty()) wanted.push_back(index);
  }
  in_parallel(wanted.size(), [&](std::size_t turn, std::size_t /*worker*/) {
    const auto& [compiler, source] = compilations[wanted[turn]];
    results[wanted[turn]] =
        std::make_shared<Preprocessed>(linkcheck::preprocess(toolchain, compiler, source));
  });
  for (const std::size_t index : wanted) known(index) = results[index];
  return results;
}

const Machine::Gpu& Machine::gpu() {
  if (gpu_) return *gpu_;
  Gpu& gpu = gpu_.emplace(Gpu{});
  if (options.sysroot.empty()) gpu.local = visible_gpus(toolchain, options.environment);
  for (const LocalGpu& local : gpu.local) {
    if (local.sm != 0) add_once(gpu.sms, local.sm);
    gpu.driver = local.driver;
  }
  if (!options.gpus.empty()) gpu.sms = options.gpus;
  if (!options.driver.empty()) gpu.driver = options.driver;
  return gpu;
}

}  // namespace linkcheck
