// The world that all replays of one command share: files, compilers, and the GPU that is aimed at.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "linkcheck/driver/preprocess.h"
#include "linkcheck/load/loader.h"
#include "linkcheck/machine/gpus.h"
#include "linkcheck/machine/options.h"

namespace linkcheck {

/// The files that a program sees when it runs.
struct RunSystem {
  explicit RunSystem(std::unique_ptr<Root> its_root)
      : root(std::move(its_root)), files(*root), loader(files) {}

  std::unique_ptr<Root> root;
  FileSet files;
  Loader loader;
  /// Further folders known to hold libraries.
  Strings library_folders;
  /// Whether this is a container that NVIDIA's runtime will start, which enables cuda-compat by itself.
  bool under_nvidia_runtime = false;
};

/// Without an emulator.
bool runs_on_this_machine(Target target);

class Machine {
 public:
  explicit Machine(Options given) : options(std::move(given)), host_(std::make_unique<FolderRoot>()) {}

  const Options options;
  Toolchain toolchain;

  FileSet& files() { return host_.files; }
  Root& root() { return *host_.root; }
  /// This machine for an empty path.
  RunSystem& system_at(const std::string& sysroot);

  /// As linkcheck::preprocess, but several at once, and each once for all the replays that compile with the
  /// same words.
  std::vector<std::shared_ptr<const Preprocessed>> preprocess(const std::vector<Compilation>& compilations);

  /// From the options, else from this machine; empty if neither tells.
  const std::vector<int>& gpus() { return gpu().sms; }
  const std::string& driver() { return gpu().driver; }
  const std::vector<LocalGpu>& local_gpus() { return gpu().local; }
  int local_gpu_count() { return static_cast<int>(local_gpus().size()); }

 private:
  struct Gpu {
    std::vector<int> sms;
    std::string driver;
    std::vector<LocalGpu> local;
  };
  const Gpu& gpu();

  RunSystem host_;
  std::map<std::string, std::unique_ptr<RunSystem>> sysroots_;
  std::optional<Gpu> gpu_;
  std::map<Strings, std::shared_ptr<const Preprocessed>> preprocessed_;
};

}  // namespace linkcheck
