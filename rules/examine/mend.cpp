// One fault often hides the next: with no compiler there is no link to judge, and with no BLAS there is
// nothing to load. To name them all in one pass, we assume a fix for each fault and look again.
//
// This is a depth-first search over states of the user's text. In each state the checks run in the order in
// which faults strike. At the first error that has candidate fixes, each is applied to a copy of the text in
// turn, and the search goes on from the first state in which that error is gone. Warnings are mended in the
// same way, but only in a state whose errors have all been seen, so that the fix of a warning cannot hide an
// error. The search ends in the first state in which nothing more can be mended.
//
// A state is a dead end if one of our own fixes has done harm: it brought in a library with a fault that
// cannot be mended, or it brought back a fault that an earlier fix had removed. The search then returns to
// that fix and tries the next candidate. If none is left, the finding is reported with no fix. No state is
// entered twice, and the number of replays is bounded, so the search always ends.
//
// The report describes the text as the user has it. Each position is mapped back through the edits. A fault
// in a library that a fix brought in is not the user's, so it gets no finding; its fix is appended to that
// one.
#include "rules/examine/mend.h"

#include <set>

#include "linkcheck/support/edits.h"
#include "linkcheck/support/error.h"
#include "rules/examine/unchecked.h"

namespace rules {
namespace {

/// Far more than any real file needs.
constexpr int kReplayLimit = 400;

/// A fix that has been assumed. Steps are known by their place on the path from the user's text.
struct Step {
  Finding finding;
  Fix fix;
  std::optional<std::size_t> parent;  ///< The step whose new library had this fault.
  Findings open_errors;               ///< If this mends a warning: the errors that had no fix at that point.
};

struct Progress {
  enum class Kind {
    Finished,  ///< The search has reached its last state.
    DeadEnd,   ///< `culprit` has to be undone.
    NoFix,     ///< No candidate held, so the finding stands and the search stays in its state.
  };
  Kind kind = Kind::Finished;
  std::size_t culprit = 0;
};

using Key = std::pair<const Rule*, std::string>;
/// The fixes that have been tried on a path, each with its fault.
using Tried = std::set<std::pair<Key, std::string>>;

Key key_of(const Finding& finding) { return {finding.rule, finding.subject}; }

bool is_same_fault(const Finding& earlier, const Finding& later) {
  const bool shares_symbols =
      std::find_first_of(later.symbols.begin(), later.symbols.end(), earlier.symbols.begin(),
                         earlier.symbols.end()) != later.symbols.end();
  return key_of(later) == key_of(earlier) && later.severity >= earlier.severity &&
         (earlier.symbols.empty() || shares_symbols);
}

bool has_fault(const Findings& findings, const Finding& fault) {
  return find_first(findings, [&](const Finding& other) { return is_same_fault(fault, other); }) != nullptr;
}

Findings run_check(Check check, Replay& replay) {
  Findings findings;
  check(replay, findings);
  return findings;
}

Strings state_of(const Subject& subject) {
  Strings parts = subject.removed;
  for (const SourceEdit& edit : subject.source_edits) append(parts, {edit.file, edit.to});
  for (const SourceFile& file : subject.sources.files()) parts.push_back(file.text);
  return parts;
}

enum class Assume { OnlyAutomaticFixes, AnyFix };

class Mender {
 public:
  Mender(Machine& machine, Assume assume, std::span<const Check> checks, std::vector<Waiver> waivers)
      : machine_(machine), assume_(assume), checks_(checks), waivers_(std::move(waivers)) {}

  Mended run(const Subject& subject) {
    auto first = std::make_unique<Replay>(machine_, subject);
    original_ = first->subject().sources;
    name_ = original_.files().empty() ? subject.path : original_.file(1).name;
    search(first, {});
    return {make_report(), std::move(original_), std::move(final_)};
  }

 private:
  Progress search(std::unique_ptr<Replay>& replay, Tried tried) {
    entered_.insert(state_of(replay->subject()));
    std::vector<std::pair<Check, Finding>> warnings;
    Findings open;
    for (const Check check : checks_) {
      for (Finding& finding : run_check(check, *replay)) {
        if (has_come_back(finding)) return {Progress::Kind::DeadEnd, steps_.size() - 1};
        if (finding.severity == Severity::Error && !is_left_alone(finding)) {
          const Progress progress = try_fixes(*replay, check, {finding}, tried);
          if (progress.kind != Progress::Kind::NoFix) return progress;
          if (const auto author = author_of(finding.blame)) return {Progress::Kind::DeadEnd, *author};
        }
        if (finding.severity == Severity::Warning && !is_left_alone(finding))
          warnings.emplace_back(check, finding);
        open.push_back(std::move(finding));
      }
    }
    for (const auto& [check, warning] : warnings) {
      Step step{.finding = warning, .open_errors = open};
      std::erase_if(step.open_errors,
                    [](const Finding& finding) { return finding.severity != Severity::Error; });
      const Progress progress = try_fixes(*replay, check, std::move(step), tried);
      if (progress.kind != Progress::Kind::NoFix) return progress;
    }
    remaining_ = std::move(open);
    final_ = std::move(replay);
    return {Progress::Kind::Finished};
  }

  /// Completes `step` with each candidate fix of its finding in turn, and searches on from there.
  Progress try_fixes(Replay& replay, Check check, Step step, Tried& tried) {
    const Finding& finding = step.finding;
    if (!finding.candidates) return {Progress::Kind::NoFix};
    for (const Fix& fix : allowed_fixes(finding)) {
      if (!tried.emplace(key_of(finding), fix.summary).second) continue;
      // The user has to hear of a source edit, whichever fix brought the fault to light.
      step.parent = fix.source_edits.empty() ? author_of(finding.blame) : std::nullopt;
      std::unique_ptr<Replay> next = replay_with(fix, replay.subject(), check, finding);
      if (!next) continue;
      step.fix = fix;
      steps_.push_back(step);
      const Progress progress = search(next, tried);
      if (progress.kind == Progress::Kind::Finished) return progress;
      steps_.pop_back();
      if (progress.culprit < steps_.size()) return progress;
    }

    return {Progress::Kind::NoFix};
  }

  /// The candidates that can be made, with those that keep the user's stack first.
  std::vector<Fix> allowed_fixes(const Finding& finding) const {
    const bool options_assumed = assume_ == Assume::AnyFix && finding.severity == Severity::Error;
    std::vector<Fix> fixes;
    for (Fix& fix : finding.candidates()) {
      std::optional<std::vector<Edit>> edits = normalised(fix.edits);
      if (!edits || !(fix.needs_option.empty() || options_assumed)) continue;
      fix.edits = std::move(*edits);
      fixes.push_back(std::move(fix));
    }
    std::stable_partition(fixes.begin(), fixes.end(),
                          [](const Fix& fix) { return fix.needs_option.empty(); });
    return fixes;
  }

  /// The state after a fix; null if it has been entered before, cannot be evaluated, or still has the fault.
  std::unique_ptr<Replay> replay_with(const Fix& fix, Subject subject, Check check, const Finding& finding) {
    subject.sources.apply(fix.edits);
    subject.edited = subject.edited || !fix.edits.empty();
    append(subject.source_edits, fix.source_edits);
    append(subject.removed, fix.removals);
    append(subject.removed, fix.set_aside);
    append(subject.set_aside, fix.set_aside);
    if (entered_.contains(state_of(subject)) || ++replays_ > kReplayLimit) return nullptr;
    try {
      auto next = std::make_unique<Replay>(machine_, std::move(subject));
      return has_fault(run_check(check, *next), finding) ? nullptr : std::move(next);
    } catch (const Error&) {
      return nullptr;
    }
  }

  bool has_come_back(const Finding& finding) const {
    return find_first(steps_, [&](const Step& step) { return is_same_fault(step.finding, finding); }) !=
           nullptr;
  }

  bool is_left_alone(const Finding& finding) const {
    return !waivers_for(located(finding, steps_.size()), waivers_).empty();
  }

  /// The step that wrote this word, if that step answers for the libraries that it names.
  std::optional<std::size_t> author_of(Span word) const {
    for (std::size_t step = steps_.size(); word && step-- > 0;) {
      const EarlierSpan earlier = before_edits(word, steps_[step].fix.edits);
      if (earlier.was_written) return steps_[step].fix.brings_libraries ? std::optional(step) : std::nullopt;
      word = earlier.span;
    }
    return std::nullopt;
  }

  /// A finding that was raised after `steps` fixes, pointing at the text as the user has it.
  Finding located(Finding finding, std::size_t steps) const {
    while (finding.span && steps-- > 0)
      finding.span = before_edits(finding.span, steps_[steps].fix.edits).span;
    if (finding.span && finding.span.file <= original_.files().size())
      finding.location = original_.locate(finding.span);
    if (finding.location.file.empty()) finding.location.file = name_;
    finding.candidates = nullptr;
    return finding;
  }

  void append_fixes_to_parents() {
    for (std::size_t index = steps_.size(); index-- > 0;) {
      const Step& step = steps_[index];
      if (!step.parent) continue;
      Fix& whole = steps_[*step.parent].fix;
      whole.summary += "; then " + step.fix.summary;
      if (whole.needs_option.empty()) whole.needs_option = step.fix.needs_option;
    }
  }

  /// A finding of the state that step `index` started from, with that step's fix.
  Finding mended_by(std::size_t index, const Finding& raised) const {
    const Fix& fix = steps_[index].fix;
    Finding finding = located(raised, index);
    if (fix.needs_option.empty() && !fix.source_edits.empty()) {
      finding.source_edits = fix.source_edits;
      finding.advice = fix.summary;
    } else if (fix.needs_option.empty()) {
      finding.fix = fix;
    } else {
      finding.advice += sformat("{}with `{}`, fix would {}", finding.advice.empty() ? "" : "; or, ",
                                fix.needs_option, fix.summary);
    }
    return finding;
  }

  Report make_report() {
    Report report{.unknown = final_->unknown()};
    if (replays_ > kReplayLimit) {
      report.unknown.push_back(
          sformat("the search for fixes stopped after {} tries, so more faults may be hidden", kReplayLimit));
    }
    if (const std::string built = final_->build().description(); !built.empty())
      report.context.push_back(sformat("{} builds {}", name_, built));
    append_fixes_to_parents();
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      if (!steps_[index].parent) report.findings.push_back(mended_by(index, steps_[index].finding));
    }
    for (const Finding& finding : remaining_) report.findings.push_back(located(finding, steps_.size()));
    // An error that went away with a warning's fix is still an error of the user's text.
    for (std::size_t index = steps_.size(); index-- > 0;) {
      for (const Finding& error : steps_[index].open_errors) {
        if (!has_fault(report.findings, error)) report.findings.push_back(mended_by(index, error));
      }
    }
    for (const Finding& doubt : find_unchecked(*final_, remaining_))
      report.unchecked.push_back(located(doubt, steps_.size()));
    std::stable_sort(report.findings.begin(), report.findings.end(), [](const Finding& a, const Finding& b) {
      return std::pair(a.severity == Severity::Note, a.stage) <
             std::pair(b.severity == Severity::Note, b.stage);
    });
    return report;
  }

  Machine& machine_;
  Assume assume_;
  std::span<const Check> checks_;
  std::vector<Waiver> waivers_;
  Sources original_;
  std::string name_;
  std::vector<Step> steps_;
  std::set<Strings> entered_;
  int replays_ = 0;
  Findings remaining_;
  std::unique_ptr<Replay> final_;
};

}  // namespace

Mended diagnose(Machine& machine, const Subject& subject, std::span<const Check> checks) {
  return Mender(machine, Assume::AnyFix, checks, {}).run(subject);
}

Mended mend(Machine& machine, const Subject& subject, const std::vector<Waiver>& waivers) {
  return Mender(machine, Assume::OnlyAutomaticFixes, all_checks(), waivers).run(subject);
}

std::vector<std::pair<const SourceFile*, const SourceFile*>> changed_files(const Sources& before,
                                                                           const Sources& after) {
  std::vector<std::pair<const SourceFile*, const SourceFile*>> changed;
  for (std::uint32_t number = 1; number <= before.files().size(); ++number) {
    const SourceFile& file = before.file(number);
    if (!file.path.empty() && file.text != after.file(number).text)
      changed.emplace_back(&file, &after.file(number));
  }
  return changed;
}

Report report_with_rest(Machine& machine, const Mended& mended) {
  Report report = mended.report;
  const auto is_left = [](const Finding& finding) { return !finding.fix; };
  if (std::none_of(report.findings.begin(), report.findings.end(), [&](const Finding& finding) {
        return is_left(finding) && finding.severity == Severity::Error && finding.source_edits.empty();
      })) {
    return report;
  }
  std::erase_if(report.findings, is_left);
  Report rest = diagnose(machine, mended.replay->subject()).report;
  report.unchecked = std::move(rest.unchecked);
  report.unknown = std::move(rest.unknown);
  for (Finding& finding : rest.findings) {
    // These fixes rest on one that was only assumed.
    if (finding.fix) finding.advice = std::exchange(finding.fix, std::nullopt)->summary;
    report.findings.push_back(std::move(finding));
  }
  return report;
}

Findings examine(Replay& replay) {
  Findings findings;
  for (const Check check : all_checks()) append(findings, run_check(check, replay));
  for (Finding& finding : findings) finding.candidates = nullptr;
  return findings;
}

}  // namespace rules
