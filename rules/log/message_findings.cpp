#include "rules/log/message_findings.h"

#include <map>
#include <optional>
#include <set>
#include <string>

#include <utility>

#include "linkcheck/log/logged_command.h"
#include "linkcheck/log/logged_link.h"

namespace rules {
namespace {

using Kind = Message::Kind;
using Subject = Message::Subject;

/// The sightings that make one finding.
using Repeats = std::vector<const Sighting*>;

class Explainer {
 public:
  Explainer(const LogText& log, const BuildSystem& build_system) : log_(log), build_system_(build_system) {}

  LogFindings explain(const std::vector<Sighting>& sightings, std::size_t most) {
    for (const Sighting& sighting : sightings) {
      if (sighting.message->kind == Kind::SkippedIncompatible) note_skipped(sighting);
    }
    LogFindings findings;
    for (const Repeats& repeats : group_repeats(sightings, most)) {
      std::optional<LogFinding> found = explain(repeats);
      if (!found) continue;
      found->range = repeats[0]->range;
      found->finding.stage = repeats[0]->message->stage;
      findings.push_back(std::move(*found));
    }
    return findings;
  }

 private:
  std::string capture(const Sighting& sighting, std::size_t number) const {
    return std::string(log_.text_of(sighting.captures.at(number)));
  }

  std::vector<Repeats> group_repeats(const std::vector<Sighting>& sightings, std::size_t most) const {
    std::vector<Repeats> groups;
    std::map<const Message*, std::map<std::string_view, std::size_t>> positions;
    for (const Sighting& sighting : sightings) {
      const Subject subject = sighting.message->subject;
      const bool is_list = subject == Subject::Symbols || subject == Subject::Words;
      const std::string_view key = is_list ? "" : log_.text_of(sighting.captures[0]);
      auto& of_row = positions[sighting.message];
      if (of_row.size() >= most && !of_row.contains(key)) continue;
      const auto [slot, is_new] = of_row.try_emplace(key, groups.size());
      if (is_new) groups.emplace_back();
      groups[slot->second].push_back(&sighting);
    }
    return groups;
  }

  std::optional<LogFinding> explain(const Repeats& repeats) const {
    switch (repeats[0]->message->kind) {
      case Kind::Cause:
      case Kind::Symptom:
        return explain_row(repeats);
      case Kind::LibraryNotFound:
        return LogFinding{explain_library_not_found(capture(*repeats[0], 0))};
      case Kind::NotFoundAtLoad:
        return LogFinding{explain_not_found_at_load(capture(*repeats[0], 0))};
      case Kind::TooFewRanks:
        return explain_too_few_ranks(repeats);
      default:
        return std::nullopt;
    }
  }

  Strings list_captures(const Repeats& repeats) const {
    Strings list;
    std::set<std::string_view> listed;
    for (const Sighting* sighting : repeats) {
      const LogRange word = sighting->captures[0];
      const bool is_symbol = sighting->message->subject == Subject::Symbols;
      const std::string_view text = is_symbol ? log_.symbol_at(word) : log_.text_of(word);
      if (listed.insert(text).second) list.emplace_back(text);
    }
    return list;
  }

  LogFinding explain_row(const Repeats& repeats) const {
    const Sighting& sighting = *repeats[0];
    const Message& message = *sighting.message;
    std::string first = capture(sighting, 0);
    const std::string second = capture(sighting, 1);
    LogFinding found{.finding = {.rule = message.rule,
                                 .severity = message.severity,
                                 .notes = possible_causes(message.causes)},
                     .is_symptom = message.kind == Kind::Symptom};
    Finding& finding = found.finding;
    if (message.subject == Subject::File || message.subject == Subject::FileAndSymbol)
      finding.files = {first};
    if (message.subject == Subject::FileAndSymbol) finding.symbols = {second};
    if (message.subject == Subject::Symbols) finding.symbols = list_captures(repeats);
    if (message.subject == Subject::Words) {
      Strings words = list_captures(repeats);
      for (std::string& word : words) word = sformat("`{}`", word);
      first = some_of(words, 6);
    }

    found.command_line = line_that_follows_advice(sighting);
    const std::string advice =
        build_system_.fill_in(found.command_line > 0 ? message.next_advice : message.advice);
    finding.message = format_arguments(message.meaning, std::make_format_args(first, second));
    finding.advice = format_arguments(advice, std::make_format_args(first, second));
    return found;
  }

  /// The line of the command, if the log shows one that already does what the row advises; otherwise 0.
  int line_that_follows_advice(const Sighting& sighting) const {
    const Message& message = *sighting.message;
    if (message.advised_options.empty()) return 0;
    const std::optional<LoggedCommand> shown = message.stage == Stage::Run
                                                   ? launch_command_before(log_, sighting.range)
                                                   : compile_command_before(log_, sighting.range);
    const auto is_advised = [&](const std::string& word) {
      return matches_any(message.advised_options, word);
    };
    return shown && std::ranges::any_of(shown->command.words(), is_advised) ? shown->line : 0;
  }

  /// Harmless, unless the search then fails. GNU ld names what it sought as -lx, and gold as x.
  void note_skipped(const Sighting& sighting) {
    const std::string sought = capture(sighting, 1);
    skipped_[sought.starts_with("-l") ? sought : "-l" + sought] = capture(sighting, 0);
  }

  /// `sought` is -lx, or the file name that followed -l:.
  Finding explain_library_not_found(const std::string& sought) const {
    const std::string option = sought.starts_with("-l") ? sought : "-l:" + sought;
    if (const auto skipped = skipped_.find(option); skipped != skipped_.end()) {
      return {.rule = &kWrongElfClass,
              .message = sformat("`{}` finds only {}, which is built for another word size or processor",
                                 option, skipped->second),
              .advice = "point -L at the folder for this target, such as lib64 or intel64",
              .files = {skipped->second}};
    }
    if (matches_any("-l*.a -l*.so -l*/*", option) && !option.starts_with("-l:")) {
      return {.rule = &kMalformedArgument,
              .message =
                  sformat("`{}` gives -l a file, but -l takes a name without `lib` and the suffix", option),
              .advice = "name the file by its path alone, without -l"};
    }
    const Family* family = family_of_option(option);
    std::string advice = sformat("add -L for the folder that holds it {}", build_system_.link_flags);
    if (option == "-lcuda") {
      advice = "add -L for the toolkit's lib64/stubs folder, and keep that folder off every run path";
    } else if (family != nullptr) {
      advice += "; if no folder does, " + install_advice(*family);
    }
    return {.rule = &kLibraryNotFound,
            .message = sformat("`{}` matches no file in the folders searched", option),
            .advice = advice};
  }

  static Finding explain_not_found_at_load(const std::string& name) {
    if (belongs_to_driver(name)) {
      return {.rule = &kMissingAtLoad,
              .message = sformat("the loader cannot find {}", name),
              .notes = {"it comes with the GPU driver, not with the toolkit"},
              .advice = "run on a GPU node; in a container, pass the driver in (--gpus, --nv)",
              .files = {name}};
    }
    return {
        .rule = &kNotOnLoaderPath,
        .message = sformat("the loader cannot find {}", name),
        .notes = possible_causes(
            {"its folder is not on the loader's path, perhaps only on another node: `mpirun ldd PROGRAM`",
             "another release is installed, or none: `hpl-doctor check PROGRAM` on that node tells which"}),
        .advice =
            "load its module, or link with -Wl,-rpath for its folder, which works on every node; if "
            "only another number is installed, link again, and never make a symbolic link to it",
        .files = {name}};
  }

  /// Only rank 0 prints this. If it is repeated, or if enough ranks were started, each process took itself
  /// for rank 0 of 1.
  LogFinding explain_too_few_ranks(const Repeats& repeats) const {
    const long needed = leading_number(capture(*repeats[0], 0));
    const std::optional<LoggedCommand> launch = launch_command_before(log_, repeats[0]->range);
    const long started = launch ? ranks_asked_for(launch->command) : 0;
    LogFinding found{.finding = {.rule = &kHplDat,
                                 .message = sformat("HPL.dat needs {} ranks, and xhpl sees fewer", needed),
                                 .advice = sformat("start {} ranks, or lower P x Q", needed)},
                     .command_line = started > 0 ? launch->line : 0};
    if (repeats.size() == 1 && started < needed) return found;
    found.finding.rule = &kMpiLauncherMismatch;
    found.finding.notes = {sformat("{}, so each process took itself for rank 0 of 1",
                                   repeats.size() > 1 ? "the message is repeated" : "enough were started")};
    found.finding.advice =
        "start xhpl with the mpirun of the MPI that it was linked with, or give srun an --mpi that this MPI "
        "speaks; do not shrink the grid";
    return found;
  }

  const LogText& log_;
  const BuildSystem& build_system_;
  std::map<std::string, std::string> skipped_;
};

}  // namespace

LogFindings explain_messages(const LogText& log, const std::vector<Sighting>& sightings,
                             const BuildSystem& build_system, std::size_t most) {
  return Explainer(log, build_system).explain(sightings, most);
}

Strings possible_causes(const std::vector<std::string_view>& causes) {
  Strings notes;
  for (const std::string_view cause : causes) {
    notes.push_back(sformat("{} {}", notes.empty() ? "most likely," : "or", cause));
  }
  return notes;
}

}  // namespace rules
