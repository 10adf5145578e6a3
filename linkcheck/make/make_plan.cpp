#include "linkcheck/make/make_plan.h"

#include "linkcheck/make/past_links.h"
#include "linkcheck/make/recipe_steps.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

/// Under -n a sub-make stops at a file that an earlier one would have made. This rule carries it on, and
/// names the file.
constexpr std::string_view kNoRuleMark = ": hpl-doctor-no-rule ";

class Planner {
 public:
  Planner(Toolchain& toolchain, FileSet& files, const Environment& environment)
      : toolchain_(toolchain), files_(files), environment_(environment) {}

  /// None if make needs a file that has no rule, and that no earlier step makes.
  std::optional<MakePlan> read(const std::string& output, const std::string& top) {
    read_output(split(output, '\n'), top);
    if (lacks_a_file_) return std::nullopt;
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
        add_once(plan_.folders, folders.back());
        at = end;
      } else if (at->contains(": Entering directory '")) {
        folders.emplace_back(between(*at + '\n', "directory '", "'\n"));
      } else if (at->contains(": Leaving directory '")) {
        if (folders.size() > 1) folders.pop_back();
      } else if (at->starts_with(kNoRuleMark)) {
        const std::string path = tidy_path(join_path(folders.back(), at->substr(kNoRuleMark.size())));
        lacks_a_file_ = lacks_a_file_ || !std::ranges::contains(plan_.steps, path, &MakeStep::output);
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

  void add_steps(const std::string& line, const std::string& folder) {
    if (line.contains("libtool") && line.contains("--mode=link"))
      add_once(plan_.unknown, "the links that libtool makes were not checked");
    append(plan_.steps, steps_of_line(toolchain_, line, folder, environment_));
  }

  Toolchain& toolchain_;
  FileSet& files_;
  const Environment& environment_;
  std::vector<std::pair<std::string, MakeDatabase>> databases_;
  std::set<std::pair<std::string, std::string>> past_lines_;
  MakePlan plan_;
  bool lacks_a_file_ = false;
};

}  // namespace

MakePlan plan_make(Toolchain& toolchain, FileSet& files, const std::string& makefile,
                   const Strings& arguments, const Environment& environment) {
  Strings words{"make", "-n", "-w", "-p", "-f", base_name(makefile)};
  append(words, arguments);
  const Command context = Command::context(folder_of(makefile), environment);
  const Outcome& first = toolchain.ask(words, context);
  if (first.status != 0 && first.errors.contains("No rule to make target"))
    words.push_back(sformat("--eval=.DEFAULT: ; {}$@", kNoRuleMark));
  const Outcome& answer = toolchain.ask(words, context);
  std::optional<MakePlan> plan;
  if (answer.status == 0) plan = Planner(toolchain, files, environment).read(answer.output, context.folder);
  if (!plan) throw Error(sformat("make cannot evaluate {}: {}", makefile, trim(first.errors)));
  return std::move(*plan);
}

}  // namespace linkcheck
