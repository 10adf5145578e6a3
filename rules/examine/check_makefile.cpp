#include "rules/examine/check_makefile.h"

#include "linkcheck/driver/compile.h"
#include "linkcheck/make/make_plan.h"
#include "linkcheck/shell/shell.h"
#include "linkcheck/subject/products.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"
#include "rules/examine/mend.h"

namespace rules {
namespace {

class MakefileChecker {
 public:
  MakefileChecker(Machine& machine, const std::string& name)
      : machine_(machine), name_(name), path_(join_path(machine.options.folder, name)) {
    sources_.load(name, path_);
  }

  Report check(const std::string& target) {
    Strings arguments = machine_.options.overrides;
    if (!target.empty()) arguments.push_back(target);
    plan_ = plan_make(machine_.toolchain, machine_.files(), path_, arguments, machine_.options.environment);
    if (commands_of(MakeStep::Kind::Link).empty()) {
      throw Error(sformat("make runs no link command for {}",
                          target.empty() ? "the first target of " + name_ : target));
    }
    compile_ahead(machine_.toolchain, commands_of(MakeStep::Kind::Compile));
    for (const MakeStep& step : plan_.steps) {
      if (step.kind == MakeStep::Kind::Compile) compile(step.command);
      if (step.kind == MakeStep::Kind::Archive) archive(step);
      if (step.kind == MakeStep::Kind::Link) check_link(step.command, step.output);
    }
    return std::move(report_);
  }

 private:
  std::vector<Command> commands_of(MakeStep::Kind kind) const {
    std::vector<Command> commands;
    for (const MakeStep& step : plan_.steps) {
      if (step.kind == kind) commands.push_back(step.command);
    }
    return commands;
  }

  void compile(const Command& command) {
    for (const std::string& source : command.sources()) {
      planned_.planned_binaries[tidy_path(join_path(command.folder, object_of(command, source)))] =
          machine_.files().open(compile_into_scratch(machine_.toolchain, command, source)).binary;
    }
  }

  void archive(const MakeStep& step) {
    const Strings words = step.command.words();
    if (words.size() < 4 || words[1].find_first_of("rq") == std::string::npos) return;
    std::shared_ptr<const Archive>& archive = planned_.planned_archives[step.output];
    archive = archive_after(
        step.command, (archive ? archive : machine_.files().open(step.output).archive).get(),
        [&](const std::string& path) {
          const auto planned = planned_.planned_binaries.find(tidy_path(path));
          return planned != planned_.planned_binaries.end() ? planned->second
                                                            : machine_.files().open(path).binary;
        });
  }

  /// The first place where the Makefile has a word, on the line that make gives for a variable.
  Span find_word(std::string_view word, const MakeDatabase::Definition& variable) const {
    if (word.empty() || variable.line == 0 || base_name(variable.file) != base_name(path_)) return {};
    const std::string& text = sources_.file(1).text;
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
    return find_word(word, {.file = path_, .line = 1});
  }

  Span libraries_variable() const {
    for (const char* name : {"LDLIBS", "LIBS", "LDFLAGS"}) {
      if (plan_.variables.contains(name)) return find_word(name, plan_.variables.at(name));
    }
    return {};
  }

  void check_link(const Command& command, const std::string& output) {
    Subject subject = Subject::link_command(command.words(), command.folder);
    subject.planned_binaries = planned_.planned_binaries;
    subject.planned_archives = planned_.planned_archives;
    // A recipe may well make the output's folder first.
    subject.planned_folders = {folder_of(output)};
    Mended mended = diagnose(machine_, subject);
    report_.context.push_back("make would run: " + shell_join(command.words()));
    for (Finding& finding : mended.report.findings) {
      const bool wants_library =
          finding.rule == &kMissingLibrary && finding.label.empty() && libraries_variable();
      const Span span = wants_library ? libraries_variable()
                                      : origin_of(std::string(subject.sources.text_of(finding.span)));
      if (span) finding.location = sources_.locate(span);
      // The fix is proven on the command, but it is for the user to make in the Makefile.
      if (finding.fix) finding.advice = std::exchange(finding.fix, std::nullopt)->summary;
      report_.findings.push_back(std::move(finding));
    }
    append(report_.unchecked, std::move(mended.report.unchecked));
    for (const std::string& reason : mended.report.unknown) add_once(report_.unknown, reason);
    planned_.planned_binaries[output] = mended.replay->link()->output;
  }

  Machine& machine_;
  std::string name_;
  std::string path_;
  Sources sources_;
  MakePlan plan_;
  Subject planned_;  ///< Holds what the steps so far will have made.
  Report report_;
};

}  // namespace

Report check_makefile(Machine& machine, const std::string& name, const std::string& target) {
  return MakefileChecker(machine, name).check(target);
}

}  // namespace rules
