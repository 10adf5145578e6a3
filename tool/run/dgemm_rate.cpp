#include "tool/run/dgemm_rate.h"

#include <cmath>
#include <cstdlib>

#include "linkcheck/knowledge/hpl.h"
#include "tool/builder/source_files.h"

namespace tool {

DgemmProbe run_dgemm_probe(BenchmarkBuild& build, const Placement& placement, std::int64_t order) {
  constexpr std::chrono::seconds kTimeLimit{600};
  const bool on_gpu = build.uses_gpu();
  auto& hpl = dynamic_cast<MakeArchBuild&>(build.replay().build());
  const std::string& folder = build.folder().path();
  const std::string program = folder + "/dgemm-rate";
  const std::string dgemm = spell_blas_routine("dgemm", *hpl.probe());
  Strings compile = hpl.compiles()[0].command.words();
  append(compile, {"-DDGEMM=" + dgemm, "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", "-c",
                   shared_data_folder() + "/dgemm_rate.c", "-o", program + ".o"});
  if (dgemm.starts_with("cblas_")) compile.emplace_back("-DDGEMM_IS_CBLAS");
  if (on_gpu && hpl.cuda() != nullptr) {
    compile.emplace_back("-DON_GPU");
    append(compile, hpl.cuda()->include_flags());
  }
  const std::string where = build.machine.toolchain.working_folder(hpl.link()->folder);
  build.folder().run_all({{"compiling the DGEMM probe", compile, where, hpl.link()->environment}});
  build.folder().run_all({{"linking the DGEMM probe", hpl.link_words({program + ".o"}, program), where,
                           hpl.link()->environment}});

  show_progress("measuring DGEMM", true);
  // A BLAS loses some speed to its own threading, so the ceiling is measured with one rank on each core.
  Placement probes = placement;
  if (!on_gpu && build.arguments.build.launcher.empty()) probes.ranks *= std::exchange(probes.threads, 1);
  constexpr double kShareOfSolve = 0.2;
  const double operations = kShareOfSolve * 2 / 3 * std::pow(order, 3) / probes.ranks;
  const Outcome outcome =
      Launch(build, probes, {program, sformat("{:.0f}", operations)}).start(folder, kTimeLimit, {});
  DgemmProbe probe;
  for (const std::string& line : split(outcome.output, '\n')) {
    const Strings words = split_blanks(line);
    if (words.size() != 3 || words[0] != "dgemm") continue;
    probe.gflops += std::strtod(words[1].c_str(), nullptr);
    probe.nodes.insert(words[2]);
  }
  if (outcome.status == 0 && probe.gflops > 0) return probe;
  write_file(program + ".log", outcome.output + outcome.errors);
  throw StepFailed("the DGEMM probe failed", program + ".log");
}

}  // namespace tool
