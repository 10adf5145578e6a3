#include "rules/mend.h"

#include <set>

#include "linkcheck/support/error.h"
#include "rules/rule.h"

namespace rules {
namespace {

/// Far more than any real file needs; it bounds the search when many candidates fail.
constexpr int kReplayLimit = 400;

/// A fix that has been assumed.
struct Step {
  Finding finding;
  Fix fix;
  std::optional<std::size_t> parent;  ///< The step whose new library had this fault.
};

/// Sorts the edits and merges removals that share a blank. False if they cannot all be made.
bool normalise(std::vector<Edit>& edits) {
  if (std::any_of(edits.begin(), edits.end(), [](const Edit& edit) { return !edit.span; })) return false;
  std::stable_sort(edits.begin(), edits.end(), [](const Edit& a, const Edit& b) { return a.span < b.span; });
  std::vector<Edit> merged;
  for (const Edit& edit : edits) {
    if (merged.empty() || merged.back().span.file != edit.span.file ||
        merged.back().span.end <= edit.span.begin) {
      merged.push_back(edit);
    } else if (edit.replacement.empty()) {
      merged.back().span.end = std::max(merged.back().span.end, edit.span.end);
    } else if (merged.back().replacement != edit.replacement) {
      return false;
    }
  }
  edits = std::move(merged);
  return true;
}

/// Where a span was before the edits. `written` is set if it lies in text that they wrote.
Span before_edits(Span span, const std::vector<Edit>& edits, bool& written) {
  const auto map = [&](std::uint32_t offset, bool is_end) {
    std::int64_t shift = 0;
    for (const Edit& edit : edits) {
      if (edit.span.file != span.file) continue;
      const std::int64_t begin = edit.span.begin + shift;
      const std::int64_t end = begin + static_cast<std::int64_t>(edit.replacement.size());
      if (is_end ? offset <= begin : offset < begin) break;
      if (is_end ? offset <= end : offset < end) {
        written = written || !is_end;
        return is_end ? edit.span.end : edit.span.begin;
      }
      shift = end - edit.span.end;
    }
    return static_cast<std::uint32_t>(offset - shift);
  };
  const std::uint32_t begin = map(span.begin, false);
  return {span.file, begin, std::max(begin, map(span.end, true))};
}

std::string key_of(const Finding& finding) { return finding.rule + ' ' + finding.subject; }

bool persists(const Finding& finding, const Findings& later) {
  return std::any_of(later.begin(), later.end(), [&](const Finding& other) {
    const bool shares_symbols =
        std::find_first_of(other.symbols.begin(), other.symbols.end(), finding.symbols.begin(),
                           finding.symbols.end()) != other.symbols.end();
    return key_of(other) == key_of(finding) && other.severity >= finding.severity &&
           (finding.symbols.empty() || shares_symbols);
  });
}

class Mender {
 public:
  Mender(Machine& machine, Assume assume) : machine_(machine), assume_(assume) {}

  Mended run(const Subject& subject) {
    auto first = std::make_unique<Replay>(machine_, subject);
    original_ = first->subject().sources;
    search(first, {});
    return {make_report(), std::move(original_), std::move(final_)};
  }

 private:
  /// The step that is to blame for a dead end; none if the search got through.
  using Blame = std::optional<std::size_t>;

  /// `hopeless` holds the findings whose fixes have all failed.
  Blame search(std::unique_ptr<Replay>& replay, std::set<std::string> hopeless) {
    Findings all;
    for (const RuleFamily* family : rule_families()) {
      for (Finding& finding : check(*family, *replay)) {
        if (finding.candidates && finding.severity != Severity::Note &&
            hopeless.insert(key_of(finding)).second) {
          if (const std::optional<Blame> outcome = try_fixes(*replay, *family, finding, hopeless))
            return *outcome;
        }
        if (const Blame author = author_of(finding.blame);
            author && finding.severity == Severity::Error && finding.source_edits.empty()) {
          return author;
        }
        all.push_back(std::move(finding));
      }
    }
    remaining_ = std::move(all);
    final_ = std::move(replay);
    return std::nullopt;
  }

  /// The outcome of the search that went on from a fix; none if no fix held.
  std::optional<Blame> try_fixes(Replay& replay, const RuleFamily& family, Finding& finding,
                                 std::set<std::string> hopeless) {
    hopeless.erase(key_of(finding));
    std::vector<Fix> fixes = finding.candidates();
    std::stable_partition(fixes.begin(), fixes.end(),
                          [](const Fix& fix) { return fix.needs_option.empty(); });
    for (Fix& fix : fixes) {
      const bool allowed =
          fix.needs_option.empty() || (assume_ == Assume::Anything && finding.severity == Severity::Error);
      std::unique_ptr<Replay> next = allowed ? apply(replay.subject(), fix, family, finding) : nullptr;
      if (!next) continue;
      steps_.push_back({finding, fix, author_of(finding.blame)});
      const Blame blame = search(next, hopeless);
      if (!blame) return blame;
      steps_.pop_back();
      if (*blame < steps_.size()) return blame;
    }
    return std::nullopt;
  }

  /// The replay after a fix; null if the fix cannot be made or leaves the fault in place.
  std::unique_ptr<Replay> apply(Subject subject, Fix& fix, const RuleFamily& family, const Finding& finding) {
    if (!normalise(fix.edits) || (fix.edits.empty() && fix.removals.empty()) || ++replays_ > kReplayLimit)
      return nullptr;
    subject.sources.apply(fix.edits);
    subject.edited = subject.edited || !fix.edits.empty();
    append(subject.removed, fix.removals);
    try {
      auto next = std::make_unique<Replay>(machine_, std::move(subject));
      return persists(finding, check(family, *next)) ? nullptr : std::move(next);
    } catch (const Error&) {
      return nullptr;
    }
  }

  static Findings check(const RuleFamily& family, Replay& replay) {
    Findings findings;
    if (family.check != nullptr) family.check(replay, findings);
    return findings;
  }

  Blame author_of(Span span) const {
    for (std::size_t step = steps_.size(); span && step-- > 0;) {
      bool written = false;
      span = before_edits(span, steps_[step].fix.edits, written);
      if (written) return steps_[step].fix.brings_libraries ? Blame(step) : std::nullopt;
    }
    return std::nullopt;
  }

  /// Points a finding that was raised after `steps` fixes at the text as the user has it.
  void locate(Finding& finding, std::size_t steps) const {
    for (bool written = false; finding.span && steps-- > 0;)
      finding.span = before_edits(finding.span, steps_[steps].fix.edits, written);
    if (finding.span && finding.span.file <= original_.files().size())
      finding.location = original_.locate(finding.span);
    if (finding.location.file.empty())
      finding.location.file = original_.files().empty() ? final_->subject().path : original_.file(1).name;
    finding.candidates = nullptr;
  }

  Report make_report() {
    Report report{.unknown = final_->unknown()};
    if (final_->hpl() != nullptr)
      report.context.push_back(sformat("{} builds {}", original_.file(1).name, final_->hpl()->description()));
    for (std::size_t index = steps_.size(); index-- > 0;) {
      const Step& step = steps_[index];
      if (!step.parent) continue;
      Fix& whole = steps_[*step.parent].fix;
      whole.summary += "; then " + step.fix.summary;
      if (whole.needs_option.empty()) whole.needs_option = step.fix.needs_option;
    }
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      Step& step = steps_[index];
      if (step.parent) continue;
      locate(step.finding, index);
      if (step.fix.needs_option.empty()) {
        step.finding.fix = step.fix;
      } else {
        step.finding.advice +=
            sformat("{}with `{}`, fix would {}", step.finding.advice.empty() ? "" : "; or, ",
                    step.fix.needs_option, step.fix.summary);
      }
      report.findings.push_back(step.finding);
    }
    for (Finding& finding : remaining_) {
      locate(finding, steps_.size());
      report.findings.push_back(std::move(finding));
    }
    std::stable_sort(report.findings.begin(), report.findings.end(), [](const Finding& a, const Finding& b) {
      return std::pair(a.severity == Severity::Note, a.stage) <
             std::pair(b.severity == Severity::Note, b.stage);
    });
    return report;
  }

  Machine& machine_;
  Assume assume_;
  Sources original_;
  std::vector<Step> steps_;
  Findings remaining_;
  std::unique_ptr<Replay> final_;
  int replays_ = 0;
};

}  // namespace

Mended mend(Machine& machine, const Subject& subject, Assume assume) {
  return Mender(machine, assume).run(subject);
}

std::vector<std::pair<const SourceFile*, const SourceFile*>> Mended::changed_files() const {
  std::vector<std::pair<const SourceFile*, const SourceFile*>> changed;
  for (std::size_t index = 0; index < original.files().size(); ++index) {
    const SourceFile& after = replay->subject().sources.files()[index];
    if (after.text != original.files()[index].text) changed.emplace_back(&original.files()[index], &after);
  }
  return changed;
}

Report report_with_rest(Machine& machine, const Mended& automatic) {
  Report report = automatic.report;
  const auto is_left = [](const Finding& finding) { return !finding.fix; };
  if (std::none_of(report.findings.begin(), report.findings.end(), [&](const Finding& finding) {
        return is_left(finding) && finding.severity == Severity::Error && finding.source_edits.empty();
      })) {
    return report;
  }
  std::erase_if(report.findings, is_left);
  Report rest = mend(machine, automatic.replay->subject(), Assume::Anything).report;
  for (Finding& finding : rest.findings) {
    // These fixes rest on one that was only assumed.
    if (finding.fix) finding.advice = std::exchange(finding.fix, std::nullopt)->summary;
    report.findings.push_back(std::move(finding));
  }
  return report;
}

Findings examine(Replay& replay) {
  Findings findings;
  for (const RuleFamily* family : rule_families()) {
    if (family->check != nullptr) family->check(replay, findings);
  }
  for (Finding& finding : findings) finding.candidates = nullptr;
  return findings;
}

}  // namespace rules
