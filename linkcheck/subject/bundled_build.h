// The bundled solver, built with a Make.<arch>'s compilers, flags and libraries.
#pragma once

#include "linkcheck/subject/make_arch_build.h"

namespace linkcheck {

class BundledBuild : public MakeArchBuild {
 public:
  /// Stands for all of the solver's objects in link().
  static constexpr std::string_view kObjects = "xhpl-objects.o";

  BundledBuild(Machine& machine, Subject& subject);

  std::string own_code() const override { return "the solver"; }
  std::string description() const override {
    return gpu_ ? "the bundled solver, with its CUDA back end" : "the bundled solver, for the CPU";
  }
  std::optional<Command> gpu_compile() override;
  bool wants_blas_threads() const override { return !gpu_; }
  std::vector<FailedCompile> failed_compiles() override;
  FileSet& files() override;

  /// The command for C++ sources, less the solver's include folder, the source and the output.
  Strings cxx_words();
  /// The NCCL that a GPU build loads if the loader knows of none; empty if none is installed.
  std::string nccl();

 private:
  bool is_product(const Argument& argument) override { return argument.text == kObjects; }
  void make_link_command(Command& link);
  std::string at_run_time(const std::string& path) const;

  bool gpu_ = false;
  std::optional<FileSet> files_;
};

}  // namespace linkcheck
