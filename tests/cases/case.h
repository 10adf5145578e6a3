// The fixture of the end-to-end cases: the built hpl-doctor beside the real toolchain.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "tests/support/workspace.h"

#define NEEDS(program) \
  if (!has_program(program)) GTEST_SKIP() << (program) << " is not installed"

namespace tests {

using testing::HasSubstr;
using testing::Not;

struct Reported {
  std::string rule, severity, stage, message, file;
  int line = 0;
  Strings symbols, files;
  std::string fix;   ///< Empty if there is none.
  std::string text;  ///< All of the finding, as JSON.
};

struct Diagnosis {
  int status = 0;
  std::vector<Reported> findings;
  std::string text;

  /// The rules of the errors and warnings, sorted and separated by blanks.
  std::string faults() const;
  /// Throws if there is no such finding.
  const Reported& operator[](std::string_view rule) const;
};

using Settings = std::map<std::string, std::string>;

class Case : public testing::Test, public Workspace {
 protected:
  Case();

  /// `arguments` is shell text; `--format json` is added.
  Diagnosis doctor(const std::string& arguments) const;
  std::string faults_of(const std::string& command) const { return doctor("check -- " + command).faults(); }

  /// C source in, object or library out. `flags` follow the source.
  void object(const std::string& name, const std::string& source, const std::string& flags = "") const;
  void archive(const std::string& name, const Strings& sources, const std::string& flags = "") const;
  /// The soname is the file's name.
  void library(const std::string& name, const std::string& source, const std::string& flags = "") const;

  /// Runs a link command, and then the ./a.out that it made.
  Outcome link_and_start(const std::string& command) const;
  /// The command really fails in the way that one of these faults would, and check names just these faults.
  Diagnosis expect_broken(const std::string& command, const std::string& faults,
                          const std::string& options = "") const;
  /// The command really links, ./a.out runs, and check is quiet about both.
  void expect_healthy(const std::string& command) const;
  /// fix succeeds, and the command that it prints is healthy. Returns that command.
  std::string expect_mended(const std::string& command, const std::string& options = "") const;

  /// Two releases of three libraries that belong together as UCX's do, in new/ and old/. libucp has twin_p().
  void plant_twins() const;
  /// Copies the small tree here, with the GPU shim if asked.
  void plant_tree(bool with_shim = false) const;
  /// Gives the small tree a fault that the quick check cannot see, so that a real link fails.
  void need_magma_when_optimised() const;
  /// Writes a healthy Make.test, with some settings changed.
  void write_make_arch(const Settings& changes = {}) const;
  /// Plain `make arch=test`, then two ranks of the result; what they printed.
  std::string make_and_run(const std::string& launcher = "mpirun.mpich") const;
  /// The file really fails, check names just these faults, and after fix it builds and passes.
  Diagnosis expect_file_mended(const std::string& faults, const std::string& launcher = "mpirun.mpich") const;
  /// check is quiet about the file, and it builds and passes.
  void expect_file_healthy(const Settings& changes, const std::string& launcher = "mpirun.mpich") const;

  /// Flags that find the libraries of nvcc's toolkit, when linking and when running.
  std::string cuda_libraries() const;
  bool has_program(const std::string& name) const { return find_program(name, environment).has_value(); }
  /// The folder of a real install that the environment variable names; empty if there is none.
  static std::string install_named_by(std::string_view variable);
};

/// Where Debian keeps this machine's libraries.
std::string system_libraries();

}  // namespace tests
