#include "rules/log/explain_log.h"

#include <map>
#include <set>

#include "linkcheck/support/path.h"
#include "rules/log/logged_link.h"
#include "rules/log/undefined_symbols.h"

namespace rules {
namespace {

using Kind = Meaning::Kind;
using Subject = Meaning::Subject;

/// Each finding quotes its line, which may be the whole log.
constexpr std::size_t kMostFindings = 100;

class Explainer {
 public:
  explicit Explainer(const LogText& log) : log_(log), sightings_(find_messages(log)) {}

  std::vector<LogFinding> explain() {
    findings_ = explain_undefined_symbols(log_, sightings_);
    for (const Sighting& sighting : sightings_) explain(sighting);
    for (LogFinding& found : findings_) {
      Finding& finding = found.finding;
      if (finding.notes.empty() && !finding.symbols.empty()) {
        finding.notes.push_back("symbols: " + some_of(finding.symbols, kSymbolsShown));
      }
    }
    std::stable_sort(findings_.begin(), findings_.end(),
                     [](const LogFinding& a, const LogFinding& b) { return a.range.begin < b.range.begin; });
    return std::move(findings_);
  }

  /// The first message that reports a failure without its cause.
  const Sighting* first_failure() const {
    return find_first(sightings_, [](const Sighting& seen) { return seen.meaning->kind == Kind::Failure; });
  }

 private:
  std::string capture(const Sighting& sighting, std::size_t number) const {
    return std::string(number < sighting.captures.size() ? log_.text_of(sighting.captures[number]) : "");
  }

  /// Each rank and each source file repeats a message, so one already made is returned again.
  Finding& add(const Sighting& sighting, Finding finding) {
    const auto [slot, is_new] = positions_.try_emplace(finding.message, findings_.size());
    if (is_new) findings_.push_back({std::move(finding), sighting.range});
    return findings_[slot->second].finding;
  }

  void explain(const Sighting& sighting) {
    const std::string subject = capture(sighting, 0);
    switch (sighting.meaning->kind) {
      case Kind::Plain:
        return explain_plain(sighting, subject);
      case Kind::SkippedIncompatible:
        return note_skipped(capture(sighting, 1), subject);
      case Kind::LibraryNotFound:
        return explain_library_not_found(sighting, subject);
      case Kind::NotFoundAtLoad:
        return explain_not_found_at_load(sighting, subject);
      case Kind::TooFewRanks:
        return explain_too_few_ranks(sighting, subject);
      default:
        return;
    }
  }

  void explain_plain(const Sighting& sighting, const std::string& subject) {
    const Meaning& meaning = *sighting.meaning;
    const std::string second = capture(sighting, 1);
    Finding& finding =
        add(sighting, {.rule = meaning.rule,
                       .severity = meaning.severity,
                       .stage = meaning.stage,
                       .message = format_arguments(meaning.message, fmt::make_format_args(subject, second)),
                       .advice = std::string(meaning.advice)});
    if (meaning.subject == Subject::File || meaning.subject == Subject::FileAndSymbol) {
      finding.files = {subject};
    }
    if (meaning.subject == Subject::FileAndSymbol) finding.symbols = {second};
    if (meaning.subject != Subject::Symbols) return;
    std::string symbol = log_.symbol_at(sighting.captures[0]);
    if (listed_.emplace(&meaning, symbol).second) finding.symbols.push_back(std::move(symbol));
  }

  /// Harmless, unless the search then fails. GNU ld names what it sought as -lx, and gold as x.
  void note_skipped(const std::string& sought, const std::string& path) {
    skipped_[sought.starts_with("-l") ? sought.substr(2) : sought] = path;
  }

  void explain_library_not_found(const Sighting& sighting, const std::string& option) {
    if (const auto skipped = skipped_.find(option.substr(2)); skipped != skipped_.end()) {
      add(sighting,
          {.rule = &kWrongElfClass,
           .message = sformat("`{}` finds only {}, which is built for another word size or processor", option,
                              skipped->second),
           .advice = "point -L at the folder for this target, such as lib64 or intel64",
           .files = {skipped->second}});
      return;
    }
    const Family* family = family_of_option(option);
    std::string advice = "add -L for the folder that holds it";
    if (option == "-lcuda") {
      advice = "add -L for the toolkit's lib64/stubs folder, and keep that folder off every run path";
    } else if (family != nullptr) {
      advice += ", or " + install_advice(*family);
    }
    add(sighting, {.rule = &kLibraryNotFound,
                   .message = sformat("`{}` matches no file in the folders searched", option),
                   .advice = advice});
  }

  void explain_not_found_at_load(const Sighting& sighting, const std::string& name) {
    Finding finding{.rule = &kNotOnLoaderPath,
                    .stage = Stage::Load,
                    .message = sformat("the loader cannot find {}", name),
                    .notes = {"the log does not show whether it is elsewhere, of another release, or absent"},
                    .advice =
                        "link with -Wl,-rpath for its folder, which works on every node; if only another "
                        "number is installed, link again, and never make a symbolic link to it",
                    .files = {name}};
    if (belongs_to_driver(name)) {
      finding.rule = &kMissingAtLoad;
      finding.notes = {"it comes with the GPU driver, not with the toolkit"};
      finding.advice = "run on a GPU node; in a container, pass the driver in (--gpus, --nv)";
    }
    add(sighting, std::move(finding));
  }

  /// Only rank 0 prints this. If it comes twice in a row, each process took itself for rank 0.
  void explain_too_few_ranks(const Sighting& sighting, const std::string& needed) {
    Finding& finding =
        add(sighting, {.rule = &kHplDat,
                       .stage = Stage::Run,
                       .message = sformat("HPL.dat needs {} ranks, and xhpl sees fewer", needed),
                       .advice = sformat("start it with `mpirun -np {}`, or lower P x Q", needed)});
    if (listed_.emplace(sighting.meaning, needed).second) return;
    finding.rule = &kMpiLauncherMismatch;
    finding.notes = {"the message is repeated, so each process took itself for rank 0 of 1"};
    finding.advice = "start xhpl with the mpirun of the MPI that it was linked with; do not shrink the grid";
  }

  const LogText& log_;
  std::vector<Sighting> sightings_;
  std::vector<LogFinding> findings_;
  std::map<std::string, std::size_t> positions_;
  std::map<std::string, std::string> skipped_;
  std::set<std::pair<const Meaning*, std::string>> listed_;
};

std::string why_unexplained(const LogText& log, const Sighting* failure) {
  if (failure == nullptr) return "no message in the log is one that names a known cause";
  return sformat("line {} of the log reports a failure, but no message names a known cause",
                 log.line_of(failure->range.begin));
}

}  // namespace

Report explain_log(const std::string& name, std::string_view text) {
  const LogText log(name, text);
  Explainer explainer(log);
  Report report;
  for (auto& [finding, range, command_line] : explainer.explain()) {
    if (report.findings.size() == kMostFindings) {
      report.unknown.push_back(sformat("only the first {} causes are shown", kMostFindings));
      break;
    }
    finding.location = log.locate(range);
    finding.notes.push_back(
        command_line == 0
            ? "this rests on the log alone"
            : sformat("this rests on the log alone, with the link command on its line {}", command_line));
    report.findings.push_back(std::move(finding));
  }
  const bool explained =
      std::any_of(report.findings.begin(), report.findings.end(),
                  [](const Finding& finding) { return finding.severity == Severity::Error; });
  if (!explained) report.unknown.push_back(why_unexplained(log, explainer.first_failure()));
  return report;
}

}  // namespace rules
