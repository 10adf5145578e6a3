#include "linkcheck/generators/cmake_folder.h"

#include <set>

#include "linkcheck/make/recipe_steps.h"
#include "linkcheck/shell/shell.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

CMakeCache read_cache(const std::string& path) {
  CMakeCache cache;
  for (const std::string& line : split(read_file(path), '\n')) {
    if (matches_any("[A-Za-z_]*:*=*", line))
      cache[line.substr(0, line.find(':'))] = {std::string(between(line, ":", "=")),
                                               line.substr(line.find('=') + 1)};
  }
  return cache;
}

class CMakeReader {
 public:
  CMakeReader(Toolchain& toolchain, Root& disk, const std::string& folder, const Environment& environment)
      : toolchain_(toolchain), disk_(disk), context_(Command::context(folder, environment)) {}

  CMakeFolder read(const std::string& target) {
    result_.cache = read_cache(path_of("CMakeCache.txt"));
    const std::string generator = result_.cache["CMAKE_GENERATOR"].value;
    if (!disk_.exists(path_of("build.ninja")) && !disk_.exists(path_of("CMakeFiles/Makefile2"))) {
      throw Error(
          sformat("CMake has not generated a build for make or Ninja in {}; if it failed, give its output "
                  "to `hpl-doctor explain`",
                  context_.folder));
    }
    if (const std::string home = result_.cache["CMAKE_CACHEFILE_DIR"].value;
        disk_.resolve(home).path != context_.folder)
      throw Error(sformat("{} was configured as {}; run CMake again in a new folder", context_.folder, home));
    if (generator.contains("Ninja")) {
      read_ninja(target);
    } else {
      read_makefiles(target);
    }
    return std::move(result_);
  }

 private:
  std::string path_of(const std::string& name) const { return tidy_path(join_path(context_.folder, name)); }

  /// Asks make or Ninja, which can write nothing.
  const Outcome& ask(const Strings& arguments) {
    Strings words{result_.cache["CMAKE_MAKE_PROGRAM"].value};
    append(words, arguments);
    Command context = context_;
    context.environment.set("NINJA_STATUS", "");
    return toolchain_.ask_compiler(words, context);
  }

  std::vector<MakeStep> steps_of(const std::string& line, const std::string& folder) {
    return steps_of_line(toolchain_, line, folder, context_.environment);
  }

  void add(const MakeStep& step) {
    if (step.kind == MakeStep::Kind::Link && step.command.has("@*"))
      return add_once(result_.unknown, sformat("the link of {} reads a response file that does not exist yet",
                                               base_name(step.output)));
    result_.steps.push_back(step);
    // CMake gives a shared library a link under its soname.
    for (const Argument* flag : step.command.matching("-Wl,-soname,*")) {
      const std::string name =
          join_path(folder_of(step.output), flag->text.substr(flag->text.rfind(',') + 1));
      result_.steps.push_back({MakeStep::Kind::Symlink, {}, name, step.output});
    }
  }

  void note_input(const std::string& name) {
    const std::string path = path_of(name);
    if (!matches_any("CMakeLists.txt CMakeCache.txt *.cmake", base_name(path))) return;
    if (disk_.resolve(path).entry.modified >
        disk_.resolve(path_of("CMakeFiles/cmake.check_cache")).entry.modified)
      add_once(result_.unknown, sformat("{} has changed since CMake ran, so run CMake again", path));
    if (is_inside(path, result_.cache["CMAKE_HOME_DIRECTORY"].value) && !path.contains("/CMakeFiles/") &&
        base_name(path) != "CMakeCache.txt" && disk_.is_file(path))
      add_once(result_.list_files, path);
  }

  void read_ninja(const std::string& target) {
    for (const std::string& line : split(ask({"-t", "query", "build.ninja"}).output, '\n')) {
      if (line.starts_with("    ")) note_input(replace_all(trim(line), "| ", ""));
    }
    const Strings goal = target.empty() ? Strings() : Strings{"--", target};
    Strings question{"-t", "commands"};
    append(question, goal);
    const Outcome& all = ask(question);
    if (all.status != 0) throw Error(sformat("Ninja cannot list the commands: {}", trim(all.errors)));
    // Under another name, a dry run does not stop at the rule that would run CMake again.
    const std::string manifest = toolchain_.scratch_path("manifest", "outer.ninja");
    create_file(manifest, "include build.ninja\n");
    question = {"-n", "-v", "-f", manifest};
    append(question, goal);
    const Outcome& dry = ask(question);
    const Strings due_lines = split(dry.output, '\n');
    const std::set<std::string> due(due_lines.begin(), due_lines.end());
    for (const std::string& line : split(all.output, '\n')) {
      for (const MakeStep& step : steps_of(line, context_.folder)) {
        if (step.kind != MakeStep::Kind::Compile || dry.status != 0 || due.contains(line)) add(step);
      }
    }
  }

  void read_makefiles(const std::string& target) {
    const std::string record = read_file(path_of("CMakeFiles/Makefile.cmake"));
    for (const std::string& name : split_quoted(between(record, "set(CMAKE_MAKEFILE_DEPENDS", "\n  )")))
      note_input(name);
    for (const std::string& line : split(read_file(path_of("CMakeFiles/Makefile2")), '\n')) {
      if (matches_any("[!#.]*:*", line) && !line.starts_with('\t')) {
        const std::size_t colon = line.find(':');
        append(needs_[join(split_quoted(line.substr(0, colon)))], split_quoted(line.substr(colon + 1)));
      }
    }
    const auto named = std::ranges::find_if(needs_, [&](const auto& rule) {
      return target.empty() ? rule.first == "all"
                            : rule.first.ends_with(sformat("CMakeFiles/{}.dir/all", target));
    });
    if (named == needs_.end()) throw Error(sformat("CMake has no target {} in {}", target, context_.folder));
    visit(named->first);
  }

  /// Each target has a folder such as src/CMakeFiles/app.dir, and a rule for `all` in it.
  void visit(const std::string& rule) {
    if (!visited_.insert(rule).second) return;
    for (const std::string& other : needs_[rule]) visit(other);
    if (!rule.ends_with(".dir/all")) return;
    const std::string own = folder_of(rule);
    // With -k the compiles are listed even while a library that the link needs is not there.
    for (const std::string& line :
         split(ask({"-n", "-k", "-f", own + "/build.make", own + "/build"}).output, '\n')) {
      for (const MakeStep& step : steps_of(line, context_.folder)) add(step);
    }
    for (const char* name : {"/dlink.txt", "/link.txt"}) {
      if (!disk_.is_file(path_of(own + name))) continue;
      for (const std::string& line : split(read_file(path_of(own + name)), '\n')) {
        for (const MakeStep& step : steps_of(line, folder_of(folder_of(path_of(own))))) add(step);
      }
    }
  }

  Toolchain& toolchain_;
  Root& disk_;
  Command context_;
  CMakeFolder result_;
  std::map<std::string, Strings> needs_;
  std::set<std::string> visited_;
};

}  // namespace

CMakeFolder read_cmake_folder(Toolchain& toolchain, Root& disk, const std::string& folder,
                              const std::string& target, const Environment& environment) {
  return CMakeReader(toolchain, disk, disk.resolve(folder).path, environment).read(target);
}

std::string cmake_target_of(const MakeStep& link) {
  const std::vector<const Argument*> own = link.command.matching("*CMakeFiles/*.dir/*");
  return own.empty() ? base_name(link.output) : std::string(between(own[0]->text, "CMakeFiles/", ".dir/"));
}

}  // namespace linkcheck
