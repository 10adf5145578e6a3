#include "rules/examine/check_makefile.h"

#include "linkcheck/driver/compile.h"
#include "linkcheck/make/make_plan.h"
#include "linkcheck/shell/shell.h"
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
    for (const auto& [kind, command] : plan_.steps) {
      if (kind == MakeStep::Kind::Compile) compile(command);
      if (kind == MakeStep::Kind::Archive) archive(command);
      if (kind == MakeStep::Kind::Link) check_link(command);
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

  static std::string output_of(const Command& command, const std::string& otherwise) {
    const std::vector<const Argument*> outputs = command.matching("-o?*");
    return tidy_path(join_path(command.folder, outputs.empty() ? otherwise : outputs.back()->text.substr(2)));
  }

  void compile(const Command& command) {
    for (const Argument& source : command.arguments) {
      if (source.kind != Argument::Kind::Source) continue;
      const std::string name = base_name(source.text);
      planned_.planned_binaries[output_of(command, name.substr(0, name.rfind('.')) + ".o")] =
          machine_.files().open(compile_into_scratch(machine_.toolchain, command, source.text)).binary;
    }
  }

  void archive(const Command& command) {
    const Strings words = command.words();
    if (words.size() < 4 || words[1].find_first_of("rq") == std::string::npos) return;
    const std::string path = tidy_path(join_path(command.folder, words[2]));
    std::vector<ArchiveMember> members;
    for (auto word = words.begin() + 3; word != words.end(); ++word) {
      const std::string object = tidy_path(join_path(command.folder, *word));
      const auto planned = planned_.planned_binaries.find(object);
      members.push_back({base_name(object),
                         planned != planned_.planned_binaries.end() ? planned->second
                                                                    : machine_.files().open(object).binary,
                         "it does not exist"});
    }
    // ar adds to what is there.
    const std::shared_ptr<const Archive> before = planned_.planned_archives.contains(path)
                                                      ? planned_.planned_archives[path]
                                                      : machine_.files().open(path).archive;
    for (const ArchiveMember* member : before ? before->members() : std::vector<const ArchiveMember*>()) {
      if (find_first(members, [&](const ArchiveMember& other) { return other.name == member->name; }) ==
          nullptr) {
        members.push_back(*member);
      }
    }
    planned_.planned_archives[path] = Archive::described(std::move(members));
  }

  /// Where a word of a command is written in the Makefile: in an assignment for choice.
  Span find_word(std::string_view word) const {
    const std::string& text = sources_.file(1).text;
    Span found;
    for (std::size_t at = word.empty() ? std::string::npos : text.find(word); at != std::string::npos;
         at = text.find(word, at + 1)) {
      const std::size_t end = at + word.size();
      if ((at > 0 && !is_blank(text[at - 1]) && text[at - 1] != '=') ||
          (end < text.size() && !is_blank(text[end]))) {
        continue;
      }
      const std::string line = text.substr(text.rfind('\n', at) + 1, at - text.rfind('\n', at) - 1);
      const Span span{1, static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(end)};
      if (has_text(line, "=") && !has_text(line, "#")) return span;
      if (!found && !has_text(line, "#")) found = span;
    }
    return found;
  }

  Span libraries_variable() const {
    for (const char* name : {"LDLIBS", "LIBS", "LDFLAGS"}) {
      for (const char* follower : {" ", "\t", "=", ":", "+"}) {
        const std::size_t at = ("\n" + sources_.file(1).text).find(sformat("\n{}{}", name, follower));
        if (at != std::string::npos) {
          return {1, static_cast<std::uint32_t>(at),
                  static_cast<std::uint32_t>(at + std::string_view(name).size())};
        }
      }
    }
    return {};
  }

  void check_link(const Command& command) {
    Subject subject = Subject::link_command(command.words(), command.folder);
    subject.planned_binaries = planned_.planned_binaries;
    subject.planned_archives = planned_.planned_archives;
    // A recipe may well make the output's folder first.
    subject.planned_folders = {folder_of(output_of(command, "a.out"))};
    Mended mended = diagnose(machine_, subject);
    report_.context.push_back("make would run: " + shell_join(command.words()));
    for (Finding& finding : mended.report.findings) {
      const bool wants_library =
          finding.rule == &kMissingLibrary && finding.label.empty() && libraries_variable();
      const Span span =
          wants_library ? libraries_variable() : find_word(subject.sources.text_of(finding.span));
      if (span) finding.location = sources_.locate(span);
      // The fix is proven on the command, but it is for the user to make in the Makefile.
      if (finding.fix) finding.advice = std::exchange(finding.fix, std::nullopt)->summary;
      report_.findings.push_back(std::move(finding));
    }
    append(report_.unchecked, std::move(mended.report.unchecked));
    for (const std::string& reason : mended.report.unknown) add_once(report_.unknown, reason);
    planned_.planned_binaries[output_of(command, "a.out")] = mended.replay->link()->output;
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
