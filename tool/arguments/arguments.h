// The command line, parsed.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "linkcheck/image/image.h"
#include "linkcheck/machine/options.h"
#include "rules/finding.h"
#include "tool/arguments/baseline.h"
#include "tool/arguments/settings.h"

namespace tool {

using namespace rules;

enum class Format { Text, Json, Sarif, Junit };

struct BuildSettings {
  std::string folder;
  int jobs = 0;  ///< 0: one for each processor.
  bool smoke_run = true;
  bool require_gpu = false;
  bool accept_stack_change = false;
  std::string launcher;
};

struct RunSettings {
  std::string dat;
  double memory_share = 0;  ///< From 0 to 1. This and the two durations are zero unless they are given.
  std::chrono::seconds time{};
  std::chrono::seconds time_limit{};
  std::string hostfile;
  std::string fp64 = "native";
  int nodes = 0;
  int ranks = 0;
  int threads = 0;
  int gpus_per_node = 0;
  int size = 0;  ///< N. This and the next three are zero unless they are given.
  int block_size = 0;
  int grid_rows = 0;
  int grid_columns = 0;
  Strings sbatch_options;
  double min_gflops = 0;
  bool dry_run = false;
  bool sbatch = false;
  bool here = false;

  bool emulates_fp64() const { return fp64 == "emulated"; }
};

struct Arguments {
  int (*command)(const Arguments&) = nullptr;
  std::string command_name;
  Strings as_given;  ///< Without the program's name.
  Strings files;
  Strings link_command;  ///< What follows `--`.
  std::string arch;
  Options options;
  Format format = Format::Text;
  Severity fail_on = Severity::Error;
  bool show_tree = false;
  bool diff = false;
  std::string make_target;
  BuildSettings build;
  RunSettings run;
  ImageRequest image;
  ImagePolicy policy;
  std::vector<Waiver> waivers;
  Baseline baseline;
};

constexpr int kClean = 0;
constexpr int kFaultsFound = 1;
constexpr int kCannotAnalyse = 2;

}  // namespace tool
