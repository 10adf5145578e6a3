#include "linkcheck/make/make_plan.h"

#include "linkcheck/make/past_links.h"
#include "linkcheck/shell/shell.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

class Planner {
 public:
  Planner(Toolchain& toolchain, FileSet& files, const Environment& environment)
      : toolchain_(toolchain), files_(files), environment_(environment) {}

  MakePlan read(const std::string& output, const std::string& top) {
    read_output(split(output, '\n'), top);
    if (find_first(plan_.steps, [](const MakeStep& step) { return step.kind == MakeStep::Kind::Link; }) ==
        nullptr) {
      plan_.steps.clear();
      for (const auto& [folder, database] : databases_) add_past_links(folder, database);
    }
    if (!databases_.empty()) plan_.variables = std::move(databases_.back().second.variables);
    return std::move(plan_);
  }

 private:
  /// The commands of make and its sub-makes, with each one's database printed as it ends.
  void read_output(const Strings& lines, const std::string& top) {
    Strings folders{top};
    for (auto at = lines.begin(); at != lines.end(); ++at) {
      if (at->starts_with("# Make data base, printed on ")) {
        const auto end = std::find_if(at, lines.end() - 1, [](const std::string& line) {
          return line.starts_with("# Finished Make data base on ");
        });
        databases_.emplace_back(folders.back(), MakeDatabase::parse({at, end}));
        at = end;
      } else if (at->contains(": Entering directory '")) {
        folders.emplace_back(between(*at + '\n', "directory '", "'\n"));
      } else if (at->contains(": Leaving directory '")) {
        if (folders.size() > 1) folders.pop_back();
      } else {
        std::string line = *at;
        while (line.ends_with('\\') && at + 1 != lines.end()) line.replace(line.size() - 1, 1, ' ' + *++at);
        add_steps(line, folders.back());
      }
    }
  }

  void add_past_links(const std::string& folder, const MakeDatabase& database) {
    const auto run_shell = [&](const std::string& script) {
      return toolchain_.run_shell(script, folder, environment_);
    };
    for (const std::string& line :
         recipes_of_linked_targets(database, {.folder = folder, .run_shell = run_shell}, files_)) {
      // A make that starts again after remaking its make files prints its database twice.
      if (past_lines_.emplace(folder, line).second) add_steps(line, folder);
    }
  }

  /// The backticks that supply words to a compiler or archiver. Those of other commands are never run.
  Strings substitutions_for_tools(const std::string& line, const std::string& folder) const {
    Strings scripts;
    const auto mark = [](std::size_t index) { return sformat("hpl-doctor-substitution-{}.", index); };
    const auto note = [&](const std::string& script) {
      scripts.push_back(script);
      return mark(scripts.size() - 1);
    };
    Strings wanted;
    for (const Words& simple : split_commands(TracedText(line), {folder, environment_, note})) {
      const Command command = Command::parse(simple, folder, environment_);
      if (!is_build_tool(command.tool.text) && command.tool.text != "cd") continue;
      for (std::size_t index = 0; index < scripts.size(); ++index) {
        if (join(command.words()).contains(mark(index))) wanted.push_back(scripts[index]);
      }
    }
    return wanted;
  }

  void add_steps(const std::string& line, std::string folder) {
    const Strings words = split_blanks(line);
    if (std::none_of(words.begin(), words.end(), is_build_tool)) return;
    const Strings wanted = substitutions_for_tools(line, folder);
    const auto substitute = [&](const std::string& script) {
      return contains(wanted, script) ? toolchain_.run_shell(script, folder, environment_) : "";
    };
    for (const Words& simple : split_commands(TracedText(line), {folder, environment_, substitute})) {
      if (simple[0].text == "cd" && simple.size() == 2) folder = join_path(folder, simple[1].text);
      Command command = Command::parse(simple, folder, environment_);
      if (const auto kind = kind_of(command))
        plan_.steps.push_back({*kind, command, tidy_path(join_path(folder, output_of(*kind, command)))});
    }
  }

  Toolchain& toolchain_;
  FileSet& files_;
  const Environment& environment_;
  std::vector<std::pair<std::string, MakeDatabase>> databases_;
  std::set<std::pair<std::string, std::string>> past_lines_;
  MakePlan plan_;
};

}  // namespace

MakePlan plan_make(Toolchain& toolchain, FileSet& files, const std::string& makefile,
                   const Strings& arguments, const Environment& environment) {
  Strings words{"make", "-n", "-w", "-p", "-f", base_name(makefile)};
  append(words, arguments);
  const Outcome& answer = toolchain.ask(words, Command::context(folder_of(makefile), environment));
  if (answer.status != 0) throw Error(sformat("make cannot evaluate {}: {}", makefile, trim(answer.errors)));
  return Planner(toolchain, files, environment).read(answer.output, folder_of(makefile));
}

}  // namespace linkcheck
