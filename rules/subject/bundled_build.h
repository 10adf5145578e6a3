// The bundled solver, built with a Make.<arch>'s compilers, flags and libraries.
#pragma once

#include "rules/subject/hpl_build.h"

namespace rules {

class BundledBuild : public HplBuild {
 public:
  /// Stands for all of the solver's objects in link().
  static constexpr std::string_view kObjects = "xhpl-objects.o";

  BundledBuild(Machine& machine, Subject& subject);

  BundledBuild* bundled() override { return this; }
  std::string description() const override {
    return gpu_ ? "the bundled solver, with its CUDA back end" : "the bundled solver, for the CPU";
  }
  void plan_products(FileSet& files) override;

  bool uses_gpu() const { return gpu_; }
  /// The commands for C++ and CUDA sources, less the solver's include folder, the source and the output.
  Strings cxx_words();
  Command nvcc();

 private:
  Word cxx_driver(const Word& c_driver);
  void make_link_command();

  bool gpu_ = false;
};

}  // namespace rules
