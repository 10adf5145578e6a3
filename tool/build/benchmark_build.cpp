#include "tool/build/benchmark_build.h"

#include <filesystem>

#include "linkcheck/shell/shell.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"
#include "rules/checks/blas_in_use.h"
#include "rules/log/explain_log.h"
#include "rules/subject/bundled_build.h"
#include "rules/subject/tree_build.h"
#include "tool/build/builders.h"
#include "tool/build/source_files.h"
#include "tool/build/tree_steps.h"
#include "tool/make_arch_file.h"
#include "tool/new_make_arch.h"

namespace tool {

namespace fs = std::filesystem;

BenchmarkBuild::BenchmarkBuild(const Arguments& given) : arguments(given), machine(given.options) {
  if (!arguments.files.empty())
    throw Error(sformat("`{}` is not VAR=value; the file is named with --arch=NAME", arguments.files[0]));
  const std::string file = make_arch_file(arguments);
  if (!fs::exists(file)) write_first_file(file);
  if (!is_sound()) return;

  mended_ = mend(machine, Subject::make_arch(file, machine.options.folder), Assume::Automatic);
  result = {.report = report_with_rest(machine, mended_), .mended = true};
  const bool starts_ranks = arguments.build.smoke_run && arguments.build.launcher.empty();
  // The tree's leftovers are not used, and its source is edited in the copy.
  std::erase_if(result.report.findings, [&](const Finding& finding) {
    return finding.rule == "stale-build" ||
           (finding.rule == "mpi-launcher-mismatch" && (!starts_ranks || finding.severity == Severity::Note));
  });
  for (Finding& finding : result.report.findings) {
    if (!finding.source_edits.empty())
      finding.fix = Fix{.summary = "edited in the build's copy of the source"};
  }
  excuse(arguments, result);
  if (result.exit_status(Severity::Error) == kFaultsFound) result.failure = "nothing was built";
  const Processor* named = processor_named(arguments.arch);
  if (is_sound() && named != nullptr && named->target != replay().hpl()->target()) {
    result.failure = sformat("--arch={} asks for that processor, but the compiler of {} builds for {}",
                             arguments.arch, file, describe(replay().hpl()->target()));
  }
}

void BenchmarkBuild::write_first_file(const std::string& file) {
  const FolderLock lock(arguments.options.folder);
  if (fs::exists(file)) return;               // Another build has just written it.
  Machine before_writing(arguments.options);  // A Machine remembers that the file was not there.
  result = write_make_arch(before_writing, arguments.arch);
  for (const std::string& line : result.outcome) show_progress(line);
}

Workshop& BenchmarkBuild::workshop() {
  if (!workshop_) workshop_.emplace(arguments);
  return *workshop_;
}

bool BenchmarkBuild::uses_gpu() const {
  if (const BundledBuild* bundled = replay().hpl()->bundled()) return bundled->uses_gpu();
  const std::vector<LinkInput>& inputs = replay().link()->inputs;
  return std::any_of(inputs.begin(), inputs.end(),
                     [](const LinkInput& input) { return input.item.span && is_gpu_shim(*input.file); });
}

/// All that the program is made from: commands, settings, and the age of each source, library and compiler.
std::string BenchmarkBuild::fingerprint() {
  HplBuild& build = *replay().hpl();
  Strings parts = build.link().words();
  append(parts, build.probe().driver.command.words());
  for (const SourceFile& file : replay().subject().sources.files()) parts.push_back(file.text);
  append(parts, machine.options.overrides);
  for (const Finding& finding : mended_.report.findings) {
    for (const SourceEdit& edit : finding.source_edits) parts.push_back(edit.to);
  }
  Strings files{
      find_program(build.probe().driver.command.tool.text, build.compile().environment).value_or(""),
      build.probe().header("mpi.h")};
  for (const LinkInput& input : replay().link()->inputs) {
    if (!input.file->planned) files.push_back(input.file->real_path);
  }
  if (BundledBuild* bundled = build.bundled()) {
    if (bundled->uses_gpu()) append(parts, bundled->nvcc().words());
    append(files, files_below(shared_data_folder() + "/hpl/", "*.cpp *.h *.cu *.cuh"));
  } else {
    for (const char* folder : {"/src", "/testing", "/include", "/makes"}) {
      if (fs::is_directory(build.tree()->top() + folder)) {
        append(files, files_below(build.tree()->top() + folder,
                                  "*.[chfF] *.cc *.[ch]pp *.cu *.cuh Make.[a-z]* Makefile"));
      }
    }
  }
  for (const std::string& file : files)
    parts.push_back(sformat("{} {}", file, machine.root().resolve(file).entry.modified));
  return join(parts, "\n");
}

void BenchmarkBuild::make() {
  const Strings skipped =
      replay().tree() != nullptr ? steps_left_out(machine.root(), replay().tree()->top()) : Strings();
  append(result.report.unknown, skipped);
  const std::string now = fingerprint();
  const bool current = workshop().is_current(now);
  if (!current) {
    const std::string work = workshop().start_afresh();
    if (BundledBuild* bundled = replay().hpl()->bundled()) {
      build_bundled_solver(workshop(), work, *bundled);
    } else {
      build_tree(workshop(), work, mended_);
    }
    workshop().record(now);
  }
  const std::string shown = is_inside(program(), machine.options.folder)
                                ? fs::path(program()).lexically_relative(machine.options.folder).string()
                                : program();
  if (!mended_.changed_files().empty()) {
    const std::string& name = mended_.original.file(1).name;
    result.outcome.push_back(
        sformat("{} is unchanged; `hpl-doctor fix {}` makes these fixes in it", name, shell_quote(name)));
  }
  result.outcome.push_back(current ? shown + " is up to date" : "built " + shown);
  result.facts.push_back({"program", program()});
  result.facts.push_back({"benchmark", replay().hpl()->description()});
  result.report.unknown = skipped;  // On all else the real tools have now had their say.
}

void BenchmarkBuild::explain_failure(const StepFailed& failure) {
  Report causes = explain_log(failure.log, read_file(failure.log));
  if (causes.findings.empty()) {
    constexpr std::size_t kLinesShown = 12;
    const Strings lines = split(trim(read_file(failure.log)), '\n');
    for (std::size_t index = lines.size() - std::min(lines.size(), kLinesShown); index < lines.size();
         ++index) {
      result.outcome.push_back("  | " + lines[index]);
    }
  }
  append(result.report.findings, std::move(causes.findings));
  result.failure = sformat("{}; the full log is {}", failure.summary, failure.log);
  result.facts.push_back({"log", failure.log});
}

}  // namespace tool
