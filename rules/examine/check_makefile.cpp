// `make -n` says which links there are. A link that our own replay of the Makefile gives word for word is
// examined in the Makefile's text, where it can be mended. Any other is examined as a command.
#include "rules/examine/check_makefile.h"

#include "linkcheck/make/make_plan.h"
#include "linkcheck/shell/shell.h"
#include "linkcheck/subject/makefile_trace.h"
#include "linkcheck/subject/project_steps.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"
#include "rules/examine/link_reports.h"
#include "rules/examine/mend.h"

namespace rules {
namespace {

bool is_link(const MakeStep& step) { return step.kind == MakeStep::Kind::Link; }

long count_open_errors(const Report& report) {
  return std::ranges::count_if(report.findings, [](const Finding& finding) {
    return finding.severity == Severity::Error && !finding.fix;
  });
}

class MakefileProject {
 public:
  MakefileProject(Machine& machine, const std::string& name, const std::string& target)
      : machine_(machine),
        whole_{.kind = Subject::Kind::Makefile, .path = join_path(machine.options.folder, name)} {
    whole_.sources.load(name, whole_.path);
    whole_.add_overrides(machine.options.overrides);
    Strings arguments = machine.options.overrides;
    if (!target.empty()) arguments.push_back(target);
    plan_ =
        plan_make(machine.toolchain, machine.files(), whole_.path, arguments, machine.options.environment);
    trace(target);
    add_unlisted_sub_makes();
    if (std::ranges::none_of(plan_.steps, is_link))
      throw Error(sformat("make runs no link command for {}",
                          target.empty() ? "the first target of " + name : target));
  }

  Report check() {
    Report whole{.unknown = plan_.unknown};
    for_each_link(machine_, plan_.steps, [&](const MakeStep& step, Subject command) {
      whole.context.push_back("make would run: " + shell_join(step.command.words()));
      const Subject subject = subject_for(step, std::move(command));
      Mended mended = diagnose(machine_, subject);
      if (subject.kind == Subject::Kind::LinkCommand) point_at_makefile(subject, mended.report);
      add_link_report(whole, std::move(mended.report));
      return mended.replay->link()->output;
    });
    return whole;
  }

  MendedMakefile mend_links(const std::vector<Waiver>& waivers) {
    MendedMakefile result{.before = whole_.sources};
    std::map<std::string, long> errors_left;
    for_each_link(machine_, plan_.steps, [&](const MakeStep& step, Subject command) {
      Mended mended = mend(machine_, subject_for(step, std::move(command)), waivers);
      if (is_traced(step)) {
        errors_left[step.output] = count_open_errors(mended.report);
        whole_.sources = mended.replay->subject().sources;
        std::erase_if(mended.report.findings, [](const Finding& finding) { return !finding.fix; });
        append(result.report.findings, std::move(mended.report.findings));
      }
      return mended.replay->link()->output;
    });
    const std::vector<MakeStep> changed = changed_steps();
    if (const std::string harmed = first_link_harmed(changed, errors_left); !harmed.empty()) {
      whole_.sources = result.before;
      result.report = {
          .context = {sformat("nothing was changed, since the link of {} would then fail", harmed)}};
    } else {
      for (const MakeStep& step : changed) {
        if (machine_.files().open(step.output).binary) add_once(result.stale, step.output);
      }
    }
    Report rest = check();
    rest.context.clear();
    turn_fixes_into_advice(rest);
    add_link_report(result.report, std::move(rest));
    result.after = whole_.sources;
    return result;
  }

 private:
  void trace(const std::string& target) {
    Root& root = machine_.root();
    // The next run of its generator would undo an edit.
    for (const char* record : {"config.status", "CMakeCache.txt"}) {
      if (root.exists(join_path(folder_of(whole_.path), record))) {
        why_untraced_ = "the Makefile is generated";
        return;
      }
    }
    try {
      whole_.trace = std::make_shared<const MakefileTrace>(machine_, whole_, target);
      whole_.sources = whole_.trace->sources();
    } catch (const Error& error) {
      why_untraced_ = error.what();
    }
  }

  /// `make -n` does not start a sub-make that is written as `make`, in place of `$(MAKE)`.
  void add_unlisted_sub_makes() {
    if (!whole_.trace) return;
    std::vector<MakeStep> waiting;
    for (const MakeStep& step : whole_.trace->steps()) {
      const auto listed =
          std::ranges::find(plan_.steps, step.output, [&](const MakeStep& one) { return real_output(one); });
      if (listed != plan_.steps.end()) {
        plan_.steps.insert(listed, waiting.begin(), waiting.end());
        waiting.clear();
      } else if (!step.output.empty() && !contains(plan_.folders, step.command.folder) &&
                 (!waiting.empty() || !machine_.root().exists(step.output))) {
        waiting.push_back(step);
      }
    }
    append(plan_.steps, std::move(waiting));
  }

  std::string real_output(const MakeStep& step) const {
    const Resolved folder = machine_.root().resolve(folder_of(step.output));
    return folder ? join_path(folder.path, base_name(step.output)) : step.output;
  }

  bool is_traced(const MakeStep& step) const {
    return whole_.trace && whole_.trace->link_of(real_output(step)) != nullptr && whole_.trace->has(step);
  }

  Subject subject_for(const MakeStep& step, Subject command) const {
    if (!is_traced(step)) return command;
    command.kind = whole_.kind;
    command.path = whole_.path;
    command.sources = whole_.sources;
    command.trace = whole_.trace;
    command.output = real_output(step);
    return command;
  }

  std::vector<MakeStep> changed_steps() const {
    if (!whole_.trace) return {};
    std::vector<MakeStep> steps = MakefileTrace::of(machine_, whole_)->steps();
    std::erase_if(steps, [&](const MakeStep& step) {
      return whole_.trace->has(step) || (!is_link(step) && step.kind != MakeStep::Kind::Compile);
    });
    return steps;
  }

  /// A variable may serve several links, of which some are up to date and so not among make's. Returns the
  /// first that has more errors than it was left with, or whose new command cannot be known.
  std::string first_link_harmed(const std::vector<MakeStep>& changed,
                                std::map<std::string, long> errors_left) {
    std::vector<MakeStep> steps = plan_.steps;
    for (const MakeStep& step : changed) {
      if (!is_link(step) || std::ranges::any_of(plan_.steps, [&](const MakeStep& due) {
            return real_output(due) == step.output;
          }))
        continue;
      if (const MakefileTrace::Link* before = whole_.trace->link_of(step.output))
        steps.push_back(before->step);
    }
    std::string harmed;
    for_each_link(machine_, steps, [&](const MakeStep& step, Subject command) {
      Replay replay(machine_, subject_for(step, std::move(command)));
      const bool is_changed = std::ranges::contains(changed, real_output(step), &MakeStep::output);
      if (is_changed && harmed.empty() &&
          (!is_traced(step) || count_open_errors({.findings = examine(replay)}) > errors_left[step.output]))
        harmed = base_name(step.output);
      return replay.link()->output;
    });
    return harmed;
  }

  /// The first place where the Makefile has a word, on the line that make gives for a variable.
  Span find_word(std::string_view word, const MakeDatabase::Definition& variable) const {
    if (word.empty() || variable.line == 0 || base_name(variable.file) != base_name(whole_.path)) return {};
    const std::string& text = whole_.sources.file(1).text;
    std::size_t start = 0;
    for (int line = 1; line < variable.line; ++line) start = text.find('\n', start) + 1;
    // A word that `+=` kept from an earlier line comes before the line of the last assignment.
    const std::size_t at = std::min(text.find(word, start), text.size()) < text.find('\n', start)
                               ? text.find(word, start)
                               : text.find(word);
    return at == std::string::npos
               ? Span()
               : Span{1, static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(at + word.size())};
  }

  /// Where a word of a command is written, which is in the variable that holds it or else in a recipe.
  Span origin_of(const std::string& word) const {
    for (const auto& [name, variable] : plan_.variables) {
      if (const Span span = contains(split_blanks(variable.value), word) ? find_word(word, variable) : Span())
        return span;
    }
    return find_word(word, {.file = whole_.path, .line = 1});
  }

  Span libraries_variable() const {
    for (const char* name : {"LDLIBS", "LIBS", "LDFLAGS"}) {
      if (plan_.variables.contains(name)) return find_word(name, plan_.variables.at(name));
    }
    return {};
  }

  /// The fixes are proven on the command, but they are for the user to make in the Makefile.
  void point_at_makefile(const Subject& command, Report& report) const {
    for (Finding& finding : report.findings) {
      const bool wants_library =
          finding.rule == &kMissingLibrary && finding.label.empty() && libraries_variable();
      const Span span = wants_library ? libraries_variable()
                                      : origin_of(std::string(command.sources.text_of(finding.span)));
      if (span) finding.location = whole_.sources.locate(span);
      if (finding.fix) finding.notes.push_back("`fix` cannot make this change: " + why_untraced_);
    }
    turn_fixes_into_advice(report);
  }

  Machine& machine_;
  Subject whole_;  ///< The text that all links share.
  MakePlan plan_;
  std::string why_untraced_ = "the way in which make arrives at this command is not modelled";
};

}  // namespace

Report check_makefile(Machine& machine, const std::string& name, const std::string& target) {
  return MakefileProject(machine, name, target).check();
}

MendedMakefile mend_makefile(Machine& machine, const std::string& name, const std::string& target,
                             const std::vector<Waiver>& waivers) {
  return MakefileProject(machine, name, target).mend_links(waivers);
}

}  // namespace rules
