#include "tool/builder/benchmark_build.h"

#include <filesystem>

#include "linkcheck/replay/blas_in_use.h"
#include "linkcheck/shell/shell.h"
#include "linkcheck/subject/bundled_build.h"
#include "linkcheck/subject/tree_build.h"

#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"
#include "rules/log/explain_log.h"
#include "tool/arguments/make_arch_file.h"
#include "tool/builder/inputs.h"
#include "tool/builder/new_make_arch.h"

namespace tool {

namespace fs = std::filesystem;

BenchmarkBuild::BenchmarkBuild(const Arguments& given)
    : arguments(given), machine(given.options), layout_(layout_here(given)) {
  if (!arguments.files.empty())
    throw Error(sformat("`{}` is not VAR=value; the file is named with --arch=NAME", arguments.files[0]));
  const std::string file = make_arch_file(arguments);
  if (!fs::exists(file) && &layout() != &kHplLayout)
    throw Error(sformat("{} does not exist; copy one of {}'s templates to that name", file, layout().name));
  if (!fs::exists(file)) write_first_file(file);
  if (!is_sound()) return;
  result = {};
  mend_copy(Subject::make_arch(file, machine.options.folder));
}

void BenchmarkBuild::mend_copy(const Subject& subject) {
  mended_ = mend(machine, subject, arguments.waivers);
  result.report = report_with_rest(machine, mended_);
  result.mended = true;
  if (const TreeBuild* tree = replay().build().tree(); tree != nullptr && &tree->layout() != &layout())
    throw Error(
        sformat("{} is built from the top of its tree, which is {}", tree->layout().name, tree->top()));
  const bool starts_ranks = arguments.build.smoke_run && arguments.build.launcher.empty();
  // The build works in a copy of the tree, so stale objects do not matter and source edits can be made.
  std::erase_if(result.report.findings, [&](const Finding& finding) {
    return finding.rule == &kStaleBuild || finding.cause == Cause::AfterTheLink ||
           (finding.rule == &kMpiLauncherMismatch && (!starts_ranks || finding.severity == Severity::Note));
  });
  for (Finding& finding : result.report.findings) {
    if (!finding.source_edits.empty())
      finding.fix = Fix{.summary = "edited in the build's copy of the source"};
  }
  excuse(arguments, result);
  if (result.exit_status(Severity::Error) == kFaultsFound || replay().command() == nullptr)
    result.failure = "nothing was built";
  const Processor* named = processor_named(arguments.arch);
  if (is_sound() && named != nullptr && named->target != replay().build().target()) {
    result.failure =
        sformat("--arch={} asks for that processor, but the compiler of {} builds for {}", arguments.arch,
                subject.sources.file(1).name, describe(replay().build().target()));
  }
}

void BenchmarkBuild::write_first_file(const std::string& file) {
  const FolderLock lock(arguments.options.folder);
  if (fs::exists(file)) return;               // Another build has just written it.
  Machine before_writing(arguments.options);  // A Machine remembers that the file was not there.
  result = write_make_arch(before_writing, arguments.arch);
  for (const std::string& line : result.outcome) show_progress(line);
}

BuildFolder& BenchmarkBuild::folder() {
  if (!folder_) {
    folder_.emplace(arguments);
    last_record_ = BuildRecord::load(*folder_);
  }
  return *folder_;
}

std::string BenchmarkBuild::shown(const std::string& path) const {
  const std::string& here = machine.options.folder;
  return is_inside(path, here) ? fs::path(path).lexically_relative(here).string() : path;
}

bool BenchmarkBuild::uses_gpu() const {
  if (replay().build().gpu_compile()) return true;
  const LinkResult& link = *replay().link();
  return std::ranges::any_of(
             link.inputs,
             [](const LinkInput& input) { return input.item.span && is_gpu_shim(*input.file); }) ||
         std::ranges::any_of(link.symbols.all(), [](const LinkSymbol& symbol) {
           return symbol.used_by_object() &&
                  matches_any("cudaMalloc* cublasInit cublasCreate* cuInit", symbol.name);
         });
}

const GpuFork* BenchmarkBuild::gpu_fork() const {
  const auto is_shim = [](const LinkInput& input) {
    return family_of_name(base_name(input.path)) == family_with_id(kFermi.shim_family);
  };
  return std::ranges::any_of(replay().link()->inputs, is_shim) ? &kFermi : nullptr;
}

void BenchmarkBuild::guard_stack() {
  const std::string name = shown(program());
  Strings moved;
  const std::vector<StackChange> changes = changes_since(last_record_.stack, last_record_.request, mended_);
  for (const StackChange& change : changes) {
    if (!change.requested && !arguments.build.accept_stack_change) moved.push_back(change.role);
  }
  for (const StackChange& change : changes) {
    result.outcome.push_back(sformat("the {} was {}, and {} {}", change.role, change.before,
                                     moved.empty() ? "is now" : "would now be", change.after));
  }
  if (moved.empty()) return;
  result.failure = sformat(
      "{} was built with another {} than this environment gives; load the modules and give the options that "
      "it "
      "was built with, or give --accept-stack-change",
      name, join(moved, " and "));
}

bool BenchmarkBuild::is_up_to_date(const std::string& fingerprint) {
  const std::string& bin_folder = folder().bin_folder();
  const auto is_intact = [&](const std::string& name) {
    return contains(last_record_.checksums, checksum_of(join_path(bin_folder, name)));
  };
  return last_record_.fingerprint == fingerprint && last_record_.stack == stack_of(replay()) &&
         last_record_.state_of_files_read == state_of(last_record_.files_read) &&
         std::ranges::all_of(last_record_.installed, is_intact) && access(program().c_str(), X_OK) == 0;
}

void BenchmarkBuild::build_afresh() {
  const std::string fingerprint = fingerprint_of(mended_);
  const std::string work = folder().start_afresh();
  const fs::file_time_type start = fs::last_write_time(work);
  products_ = is_bundled_solver()
                  ? build_bundled_solver(folder(), work, dynamic_cast<BundledBuild&>(replay().build()))
                  : build_tree(folder(), work, replay());
  next_record_ = {.stack = stack_of(replay()),
                  .request = request_of(mended_),
                  .fingerprint = fingerprint,
                  .files_read = products_.files_read,
                  .state_of_files_read = state_of(products_.files_read)};
  // A header that was saved during the build may have been read before that, or after.
  if (any_changed_between(products_.files_read, start, fs::last_write_time(products_.program)))
    next_record_.fingerprint.clear();
  stage_products();
}

/// The quick check of a tree can miss what only each source's own compile shows, such as a warning of the
/// optimiser under -Werror. Returns whether a check that has those compiles finds another fix.
bool BenchmarkBuild::mend_more_exactly() {
  if (is_bundled_solver()) return false;
  const auto fixes_of = [](const Mended& mended) {
    const Subject& subject = mended.replay->subject();
    return std::pair(subject.sources.file(1).text, subject.source_edits.size());
  };
  const auto before = fixes_of(mended_);
  Subject subject = Subject::make_arch(make_arch_file(arguments), machine.options.folder);
  subject.compiles_exactly = true;
  show_progress("a step failed, so each source is now checked by itself", true);
  mend_copy(subject);
  return is_sound() && fixes_of(mended_) != before;
}

void BenchmarkBuild::compile() {
  result.facts.push_back({"benchmark", replay().build().description()});
  if (!is_up_to_date(fingerprint_of(mended_))) {
    try {
      build_afresh();
    } catch (const StepFailed&) {
      if (!mend_more_exactly()) throw;
      build_afresh();
    }
  }
  if (!changed_files(mended_.original, replay().subject().sources).empty()) {
    const std::string& name = mended_.original.file(1).name;
    result.outcome.push_back(
        sformat("{} is unchanged; `hpl-doctor fix {}` makes these fixes in it", name, shell_quote(name)));
  }
  result.report.unknown.clear();  // The real compiler and linker have settled all that the check left open.
}

void BenchmarkBuild::stage_products() {
  Strings files = products_.libraries;
  files.push_back(products_.program);
  for (const std::string& product : files) {
    const StagedFile& file =
        staged_.emplace_back(product, join_path(folder().bin_folder(), base_name(product)));
    next_record_.installed.push_back(base_name(product));
    next_record_.checksums.push_back(checksum_of(file.path()));
  }
}

std::string BenchmarkBuild::candidate() {
  if (!has_new_program()) return program();
  // The staged copy runs where xhpl will, so other nodes see it and $ORIGIN means the same. But there it
  // would load the old GPU shim, so a program with a new one is tried in the build folder.
  return products_.libraries.empty() ? staged_.back().path() : products_.program;
}

void BenchmarkBuild::replace_installed_files() {
  // If we are killed halfway, both the old files and the new must still be known as ours.
  append(last_record_.checksums, next_record_.checksums);
  last_record_.fingerprint.clear();
  last_record_.save(folder());
  for (StagedFile& file : staged_) {
    if (const std::optional<std::string> kept = file.install(last_record_.checksums)) {
      result.outcome.push_back(sformat("hpl-doctor did not make the {} that was there, so it is kept as {}",
                                       shown(file.destination()), shown(*kept)));
    }
  }
  next_record_.save(folder());
  staged_.clear();
}

void BenchmarkBuild::install() {
  const bool is_new = has_new_program();
  if (is_new) replace_installed_files();
  result.outcome.push_back(is_new ? "built " + shown(program()) : shown(program()) + " is up to date");
  Strings stack;
  for (const auto& [role, what] : stack_of(replay())) stack.push_back(sformat("{}: {}", role, what));
  append(result.facts, {{"program", program()}, {"stack", stack}});
}

void BenchmarkBuild::explain_failure(const StepFailed& failure) {
  Report causes = explain_log(failure.log, read_file(failure.log));
  // The step has failed, so warnings, such as that a smoke run is too short to measure, are beside the point.
  std::erase_if(causes.findings, [](const Finding& cause) { return cause.severity != Severity::Error; });
  if (causes.findings.empty()) {
    constexpr std::size_t kLinesShown = 12;
    const Strings lines = split(trim(read_file(failure.log)), '\n');
    for (std::size_t index = lines.size() - std::min(lines.size(), kLinesShown); index < lines.size();
         ++index) {
      result.outcome.push_back("  | " + lines[index]);
    }
  }
  // If the second, more exact check has named the cause, the log would only repeat it.
  if (is_sound()) append(result.report.findings, std::move(causes.findings));
  if (has_new_program())
    result.outcome.push_back(
        sformat("nothing was installed; the program that failed is {}", shown(products_.program)));
  result.failure = sformat("{}; the full log is {}", failure.summary, failure.log);
  result.facts.push_back({"log", failure.log});
}

}  // namespace tool
