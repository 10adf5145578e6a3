#include "rules/machine.h"

#include "rules/knowledge/cuda.h"

namespace rules {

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

std::shared_ptr<const Preprocessed> Machine::preprocess(const Command& compiler, const std::string& source) {
  Strings key = compiler.words();
  append(key, {compiler.folder, source});
  std::shared_ptr<const Preprocessed>& known = preprocessed_[key];
  // A rejected flag has a place in the user's text, which each edit may move.
  if (!known || !known->rejected.empty())
    known = std::make_shared<Preprocessed>(linkcheck::preprocess(toolchain, compiler, source));
  return known;
}

const Machine::Gpu& Machine::gpu() {
  if (gpu_) return *gpu_;
  Gpu& gpu = gpu_.emplace(Gpu{});
  // Loading the driver ourselves is not open to a static program.
  const bool has_driver =
      options.sysroot.empty() && (root().exists("/dev/nvidiactl") || root().exists("/dev/dxg"));
  if (has_driver) {
    const Outcome& answer =
        toolchain.ask({"nvidia-smi", "--query-gpu=compute_cap,driver_version", "--format=csv,noheader"},
                      Command::context({}, options.environment));
    for (const std::string& line : split(answer.output, '\n')) {
      const Strings fields = split(line, ',');
      if (fields.size() != 2 || parse_sm(fields[0]) == 0) continue;
      add_once(gpu.sms, parse_sm(fields[0]));
      gpu.driver = trim(fields[1]);
      ++gpu.local_count;
    }
  }
  if (!options.gpus.empty()) gpu.sms = options.gpus;
  if (!options.driver.empty()) gpu.driver = options.driver;
  return gpu;
}

}  // namespace rules
