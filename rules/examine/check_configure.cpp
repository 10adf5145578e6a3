// A fix is found on a command, and then put as LDFLAGS and LIBS for configure. A script may do anything with
// those, so the new line is proven by running the script in a scratch folder and checking the links there.
#include "rules/examine/check_configure.h"

#include <filesystem>

#include "linkcheck/generators/config_log.h"
#include "linkcheck/make/make_plan.h"
#include "linkcheck/make/recipe_steps.h"
#include "linkcheck/shell/shell.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"
#include "rules/examine/link_reports.h"
#include "rules/log/explain_log.h"

namespace rules {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kConfigureTimeLimit{300};
constexpr int kMostConfigureRuns = 3;

bool is_library_word(const std::string& word) { return matches_any("-l* /* -Wl,--*-group", word); }

Severity worst_of(const Report& report) {
  Severity worst = Severity::Note;
  for (const Finding& finding : report.findings) worst = std::max(worst, finding.severity);
  return worst;
}

/// Fills `copy` with links. configure refuses a source folder that has been configured itself, and make would
/// take its objects for the new build's, so those files are left out.
void link_sources(const fs::path& folder, const fs::path& copy) {
  for (const fs::directory_entry& entry :
       fs::directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    const fs::path name = entry.path().filename();
    if (matches_any("config.status *.o .*", name.string()) || is_inside(copy.string(), entry.path().string()))
      continue;
    if (entry.is_directory() && !entry.is_symlink()) {
      fs::create_directory(copy / name);
      link_sources(entry.path(), copy / name);
    } else {
      fs::create_symlink(entry.path(), copy / name);
    }
  }
}

/// A report on some links, with the words that its fixes add.
struct Attempt {
  Report report;
  Strings added;
};

class ConfigureChecker {
 public:
  ConfigureChecker(Machine& machine, const std::string& name, std::string target)
      : machine_(machine),
        folder_(machine.root().resolve(join_path(machine.options.folder, name)).path),
        log_name_(tidy_path(join_path(name, "config.log"))),
        target_(std::move(target)),
        text_(read_file(folder_ + "/config.log")),
        log_(ConfigLog::parse(text_)) {
    if (log_.invocation.empty()) throw Error(sformat("{} does not say how configure was run", log_name_));
  }

  Report check() { return log_.succeeded ? check_configured() : check_failed(); }

 private:
  Attempt check_steps(std::span<const MakeStep> steps, int line) const {
    Attempt attempt;
    attempt.report = check_generated_links(machine_, steps, [&](const CheckedLink& link) {
      for (const std::string& word : link.added) {
        if (matches_any("-* /*", word)) add_once(attempt.added, word);
      }
      for (Finding& finding : link.findings) {
        finding.location = {log_name_, line, 1, 0, split(text_, '\n').at(static_cast<std::size_t>(line - 1))};
        finding.label.clear();
      }
    });
    return attempt;
  }

  Attempt check_links_in(const std::string& folder) const {
    const MakePlan plan =
        plan_make(machine_.toolchain, machine_.files(), folder + "/Makefile",
                  target_.empty() ? Strings() : Strings{target_}, machine_.options.environment);
    Attempt attempt = check_steps(plan.steps, log_.invocation_line);
    append(attempt.report.unknown, plan.unknown);
    return attempt;
  }

  Report check_configured() {
    Attempt attempt = check_links_in(folder_);
    attempt.report.context.insert(attempt.report.context.begin(),
                                  sformat("configure settled on LIBS='{}'", log_.libraries));
    offer_new_line(attempt);
    return std::move(attempt.report);
  }

  /// None if the probe is no link, or its program does not compile.
  std::optional<Attempt> replay_probe(const ConfigLog::Probe& probe) const {
    const std::string source = sformat("conftest.{}", between(probe.command + ' ', " conftest.", " "));
    const std::string copy = machine_.toolchain.scratch_path(probe.program, source);
    create_file(copy, probe.program);
    try {
      const std::vector<MakeStep> steps =
          steps_of_line(machine_.toolchain, replace_all(probe.command, source, shell_quote(copy)), folder_,
                        machine_.options.environment);
      if (steps.size() != 1 || steps[0].kind != MakeStep::Kind::Link) return std::nullopt;
      Attempt attempt = check_steps(steps, probe.line);
      attempt.report.context = {sformat("configure failed at `{}`", probe.question)};
      return worst_of(attempt.report) == Severity::Error ? std::optional(std::move(attempt)) : std::nullopt;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  /// A script tries one library after another, and most of them are simply not installed. The probe that
  /// mattered is the one that can be made to pass, or else one that found its library and still failed.
  Report check_failed() {
    std::vector<Attempt> attempts;
    for (const ConfigLog::Probe& probe : log_.last_failures) {
      if (std::optional<Attempt> attempt = replay_probe(probe)) attempts.push_back(std::move(*attempt));
    }
    std::ranges::stable_partition(
        attempts, [](const Attempt& one) { return std::ranges::none_of(one.added, is_library_word); });
    for (Attempt& attempt : attempts) {
      if (offer_new_line(attempt)) return std::move(attempt.report);
    }
    for (Attempt& attempt : attempts) {
      const bool is_absent = std::ranges::any_of(attempt.report.findings, [](const Finding& finding) {
        return finding.rule == &kLibraryNotFound || finding.rule == &kFlagUnsupported ||
               finding.rule == &kPathMissing;
      });
      if (!is_absent || log_.last_failures.size() == 1) return std::move(attempt.report);
    }
    Report report = explain_log(log_name_, text_);
    if (worst_of(report) != Severity::Error)
      add_once(report.unknown, "configure failed, and no replay of a probe shows why");
    return report;
  }

  /// The user's line, with the words added to its LDFLAGS and LIBS.
  Strings invocation_with(const Strings& added) const {
    Strings words = log_.invocation;
    for (const std::string& word : added) {
      const std::string name = is_library_word(word) ? "LIBS" : "LDFLAGS";
      std::string* given =
          find_first(words, [&](const std::string& one) { return one.starts_with(name + '='); });
      if (given == nullptr)
        given = &words.emplace_back(sformat("{}={}", name, machine_.options.environment.get(name)));
      *given += (given->ends_with('=') ? "" : " ") + word;
    }
    return words;
  }

  /// Runs configure where it can write nothing of the user's. Returns its folder; empty if it fails.
  std::string configure_in_scratch(Strings words) const {
    const fs::path script = tidy_path(join_path(folder_, words[0]));
    const fs::path scratch = folder_of(machine_.toolchain.scratch_path(join(words), "configure"));
    if (!fs::is_regular_file(script) || !fs::create_directory(scratch / "source")) return {};
    link_sources(script.parent_path(), scratch / "source");
    fs::create_directory(scratch / "build");
    words[0] = scratch / "source" / script.filename();
    const Command context = Command::context(scratch / "build", machine_.options.environment);
    return machine_.toolchain.ask_compiler(words, context, kConfigureTimeLimit).status == 0 ? context.folder
                                                                                            : "";
  }

  bool offer_new_line(Attempt& attempt) {
    const Severity worst = worst_of(attempt.report);
    if (attempt.added.empty() || worst == Severity::Note || ++configure_runs_ > kMostConfigureRuns)
      return false;
    const Strings words = invocation_with(attempt.added);
    const std::string folder = configure_in_scratch(words);
    try {
      if (folder.empty()) return false;
      const Report after = check_links_in(folder).report;
      if (worst_of(after) >= worst || !after.unknown.empty()) return false;
    } catch (const Error&) {
      return false;
    }
    for (Finding& finding : attempt.report.findings) {
      if (finding.severity == worst)
        finding.advice = sformat("run `{}`, which was tried in a scratch folder", shell_join(words));
    }
    return true;
  }

  Machine& machine_;
  std::string folder_;
  std::string log_name_;
  std::string target_;
  std::string text_;
  ConfigLog log_;
  int configure_runs_ = 0;
};

}  // namespace

Report check_configure_folder(Machine& machine, const std::string& name, const std::string& target) {
  return ConfigureChecker(machine, name, target).check();
}

}  // namespace rules
