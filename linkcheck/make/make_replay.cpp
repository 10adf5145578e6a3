// Our own evaluator reads each make file, and the recipes of the targets that are out of date go through a
// model of the shell. A command that starts make again starts a new replay, and any other command becomes a
// step whose output is planned, so that later rules and commands see it.
//
// The replay differs from make in two ways. Objects, archives, programs and stamps that an earlier build left
// count as out of date, so the steps are always those of a whole build. And it goes on after a fault, so that
// one fault does not hide the next.
#include "linkcheck/make/make_replay.h"

#include <set>

#include "linkcheck/make/file_commands.h"
#include "linkcheck/make/recipe_steps.h"
#include "linkcheck/shell/script.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

using Fault = MakeFault::Kind;
using Kind = MakeStep::Kind;

constexpr std::size_t kMostNestedMakes = 20;
constexpr std::size_t kMostCommands = 100'000;
constexpr int kLongestChain = 1000;

/// One start of make.
struct Invocation {
  std::string folder;
  Strings makefiles;
  Strings goals;
  Strings overrides;

  bool operator==(const Invocation&) const = default;
};

/// The recipe line that is being run.
struct Line {
  std::string makefile;
  Strings variables;
  bool may_fail = false;
  std::vector<MakeFault> faults;
  const Makefile* scope = nullptr;
  const TracedText* written = nullptr;
};

struct Abandoned : std::exception {};

/// The variables that a recipe line names, each with whether it stands where a command starts.
std::vector<std::pair<std::string, bool>> variables_in(std::string_view line) {
  std::vector<std::pair<std::string, bool>> found;
  for (std::size_t at = line.find('$'); at != std::string_view::npos && at + 2 < line.size();
       at = line.find('$', at + 2)) {
    const std::size_t end = line.find_first_of(")}", at);
    const std::string_view name = line.substr(at + 2, end - at - 2);
    if (!std::string_view("({").contains(line.substr(at + 1, 1)) ||
        !std::ranges::all_of(name, is_identifier_char))
      continue;
    const std::string_view before = line.substr(0, line.substr(0, at).find_last_not_of(" \t\n\\@+-") + 1);
    const bool starts_command = before.empty() ||
                                std::string_view("(;&|").contains(before.substr(before.size() - 1)) ||
                                before.ends_with(" do") || before.ends_with(" then");
    found.emplace_back(name, starts_command);
  }
  return found;
}

class Replayer {
 public:
  Replayer(Toolchain& toolchain, Sources& sources, FileSet& files, const MakeRequest& request)
      : toolchain_(toolchain),
        sources_(sources),
        files_(files),
        root_(files.root()),
        request_(request),
        file_commands_(files) {}

  MakeReplay replay() {
    try {
      start_make(request_.arguments, {request_.folder, request_.environment});
    } catch (const Abandoned&) {
      // Most often a `cd` has failed, and the rest of its line has started make in the same folder.
      const bool has_cause = !lines_.empty() && !lines_.back().faults.empty();
      const std::string cause = has_cause ? lines_.back().faults.back().description + ", and so " : "";
      result_.faults.push_back({.kind = Fault::Endless,
                                .description = cause + "make starts itself again and again, without end",
                                .is_fatal = true});
    }
    return std::move(result_);
  }

 private:
  /// What is known within one make.
  struct Session {
    Place place;
    Strings search_path;
    std::map<std::string, bool> remade;
    int depth = 0;
  };

  void add_fatal(MakeFault fault) {
    fault.steps_before = result_.steps.size();
    fault.is_fatal = std::ranges::none_of(lines_, &Line::may_fail);
    result_.faults.push_back(std::move(fault));
  }

  std::string run_shell(const std::string& script, const Place& place) {
    toolchain_.mirror_folder(request_.folder, place.folder);
    return request_.is_wary ? run_confined(toolchain_, script, place.folder, place.environment)
                            : toolchain_.run_shell(script, place.folder, place.environment);
  }

  Strings match(const std::string& pattern, const std::string& folder) {
    if (pattern.find_first_of("*?[") == std::string::npos)
      return root_.exists(join_path(folder, pattern)) ? Strings{pattern} : Strings();
    Strings paths = pattern.starts_with('/') ? root_.glob(pattern) : glob_under(root_, folder, "/" + pattern);
    for (std::string& path : paths) path.erase(0, pattern.starts_with('/') ? 0 : folder.size() + 1);
    return paths;
  }

  MakeContext context_of(const Invocation& call, const Environment& environment) {
    const auto resolve = [this](const std::string& path) {
      return root_.exists(path) ? root_.resolve(path).path : "";
    };
    const auto read = [this, resolve](const std::string& path,
                                      Span included_at) -> std::optional<MakeFiles::Text> {
      const std::optional<std::string> text = request_.foreign_text(resolve(path), included_at);
      if (!text) return std::nullopt;
      add_once(result_.makefiles, resolve(path));
      return MakeFiles::Text{resolve(path), TracedText(*text)};
    };
    return {call.folder,
            environment,
            call.overrides,
            [this, folder = call.folder](const std::string& script) {
              return run_shell(script, {folder, request_.environment});
            },
            [this](const std::string& pattern, const std::string& folder) { return match(pattern, folder); },
            {read, resolve}};
  }

  Invocation parse_call(const Strings& words, const std::string& folder) {
    Invocation call{.folder = folder, .overrides = calls_.empty() ? Strings() : calls_.back().overrides};
    for (std::size_t at = 0; at < words.size(); ++at) {
      const std::string& word = words[at];
      if (matches_any("-[fC]*", word)) {
        const std::string value = word.size() > 2 || at + 1 == words.size() ? word.substr(2) : words[++at];
        if (word[1] == 'f') call.makefiles.push_back(value);
        if (word[1] == 'C') call.folder = root_.resolve(join_path(call.folder, value)).path;
      } else if (word.contains('=') && !word.starts_with('-')) {
        std::erase(call.overrides, word);
        call.overrides.push_back(word);
      } else if (!word.starts_with('-') && (at == 0 || words[at - 1] != "-j" || !is_digit(word[0]))) {
        call.goals.push_back(word);
      }
    }
    for (const char* name : {"GNUmakefile", "makefile", "Makefile"}) {
      if (call.makefiles.empty() && root_.is_file(join_path(call.folder, name))) call.makefiles = {name};
    }
    return call;
  }

  void start_make(const Strings& words, const Place& place) {
    const Invocation call = parse_call(words, place.folder);
    if (contains(calls_, call) || calls_.size() > kMostNestedMakes) throw Abandoned();
    Makefile makefile(sources_, context_of(call, place.environment));
    makefile.assign("MAKECMDGOALS", Makefile::Operator::Simple, TracedText(join(call.goals)),
                    Origin::Default);
    try {
      for (const std::string& name : call.makefiles.empty() ? Strings{"Makefile"} : call.makefiles)
        makefile.include(name, true, {});
    } catch (const MissingInclude& missing) {
      return add_fatal({Fault::NoRule, sformat("make finds no {} in {}", missing.name, call.folder),
                        join_path(call.folder, missing.name)});
    }
    if (call.goals.empty() && makefile.default_goal_span())
      result_.goal_in_users_text = makefile.default_goal_span();
    Session session{{call.folder, makefile.recipe_environment()},
                    split_blanks(replace_all(makefile.value_of("VPATH"), ":", " "))};
    calls_.push_back(call);
    for (const std::string& goal :
         call.goals.empty() ? split_blanks(makefile.value_of(".DEFAULT_GOAL")) : call.goals)
      update(goal, makefile, session);
    calls_.pop_back();
  }

  bool is_left_from_a_build(const std::string& path) {
    const File& file = files_.open(path);
    return !file.planned &&
           (path.ends_with(".o") || file.binary || file.archive || file.kind == File::Kind::Empty);
  }

  /// Brings a target up to date, and returns whether that changed it.
  bool update(const std::string& target, Makefile& outer, Session& session) {
    if (const auto [known, is_new] = session.remade.try_emplace(target); !is_new) return known->second;
    if (session.depth > kLongestChain) throw Error("the prerequisites in a makefile go more than 1,000 deep");
    const auto path_of = [&](const std::string& name) { return join_path(session.place.folder, name); };
    const auto exists = [&](const std::string& name) { return root_.exists(path_of(name)); };
    const auto locate = [&](const std::string& name) {
      return outer.rules().locate(name, session.search_path, exists);
    };
    std::optional<MakeRule> rule =
        outer.rules().rule_for(target, [&](const std::string& name) { return exists(locate(name)); });
    if (!rule) {
      if (!exists(target))
        add_fatal({Fault::NoRule, sformat("make needs {}, which does not exist and has no rule", target),
                   path_of(target)});
      return false;
    }
    std::optional<Makefile> scope = outer.scope_of(target);
    Makefile& makefile = scope ? *scope : outer;
    const Resolved file = root_.resolve(path_of(target));
    bool out_of_date =
        !file || outer.rules().is_phony(target) || (!rule->recipe.empty() && is_left_from_a_build(file.path));
    ++session.depth;
    for (std::string& name : rule->prerequisites) {
      name = locate(name);
      const bool remade = update(name, makefile, session);
      out_of_date =
          out_of_date || remade || root_.resolve(path_of(name)).entry.modified > file.entry.modified;
    }
    for (const std::string& name : rule->order_only) update(name, makefile, session);
    --session.depth;
    if (out_of_date) run_recipe(target, *rule, makefile, session.place);
    return session.remade[target] = out_of_date;
  }

  void run_recipe(const std::string& target, const MakeRule& rule, Makefile& makefile, const Place& place) {
    const std::size_t first_step = result_.steps.size();
    for (const TracedText& written : rule.recipe) {
      Line line{.makefile = rule.file, .scope = &makefile, .written = &written};
      for (const auto& [name, starts_command] : variables_in(written.text())) {
        add_once(line.variables, name);
        if (starts_command) note_tool(name, makefile, place);
      }
      const TracedText text = makefile.expand_with(automatic_variables(target, rule), written);
      const std::size_t start = std::min(text.text().find_first_not_of(" \t@+-"), text.size());
      line.may_fail = text.text().substr(0, start).contains('-');
      note_tool("SHELL", makefile, place);
      run_line(request_.as_meant(text.slice(start)), std::move(line), makefile.value_of("SHELL"), place);
    }
    // A step that we do not understand is taken to make its target.
    const auto is_other = [](const MakeStep& step) { return step.kind == Kind::Other; };
    const std::string path = place_of(root_, join_path(place.folder, target));
    if (std::any_of(result_.steps.begin() + static_cast<long>(first_step), result_.steps.end(), is_other) &&
        !path.empty() && !root_.exists(path))
      files_.plan_unknown(path);
  }

  void note_tool(const std::string& variable, Makefile& makefile, const Place& place) {
    if (result_.tools.contains(variable)) return;
    const std::vector<Words> commands =
        split_commands(request_.as_meant(makefile.expand(sformat("$({})", variable))),
                       {place.folder, place.environment,
                        [&](const std::string& script) { return run_shell(script, place); }});
    result_.tools[variable] =
        Command::parse(commands.empty() ? Words() : commands[0], place.folder, place.environment);
  }

  void run_line(const TracedText& text, Line line, const std::string& shell, const Place& place) {
    lines_.push_back(std::move(line));
    const ScriptHost host{
        [&](const std::string& script, const Place& where) {
          const bool may_run =
              !request_.is_wary ||
              contains(substitutions_for_tools(text.text(), place.folder, place.environment), script);
          return may_run ? run_shell(script, where) : "";
        },
        [this](const std::string& pattern, const std::string& folder) { return match(pattern, folder); },
        [this](const std::string& path) { return enter(path); },
        [this](const Words& words, const Place& where) { return run_command(words, where); }};
    const std::string program = split_blanks(shell + " sh:")[0];
    int status = 0;
    if (!is_installed(program, place) || !program.ends_with("sh")) {
      lines_.back().variables = {"SHELL"};
      status = stumble(Fault::CommandFails, sformat("make cannot run its recipes with the shell `{}`", shell),
                       shell);
    } else if (is_plain_script(text)) {
      status = run_script(text, place, host);
    } else {
      add_step({Kind::Other, Command::parse(words_from_nowhere({program, "-c", text.text()}), place.folder,
                                            place.environment)});
    }
    std::vector<MakeFault> faults = std::move(lines_.back().faults);
    if (status != 0 && faults.empty())
      faults.push_back({Fault::CommandFails, sformat("`{}` fails", trim(text.text())), text.text()});
    for (MakeFault& fault : faults) {
      fault.makefile = lines_.back().makefile;
      fault.variables = lines_.back().variables;
      fault.is_fatal =
          status != 0 && &fault == &faults.back() && std::ranges::none_of(lines_, &Line::may_fail);
    }
    append(result_.faults, std::move(faults));
    lines_.pop_back();
  }

  /// Notes a command that fails, and returns its exit status.
  int stumble(Fault kind, std::string description, std::string path) {
    lines_.back().faults.push_back({kind, std::move(description), std::move(path)});
    return 1;
  }

  std::string enter(const std::string& path) {
    if (root_.is_folder(path)) return root_.resolve(path).path;
    stumble(Fault::CommandFails, sformat("make cannot enter {}, which does not exist", path), path);
    return {};
  }

  bool is_installed(const std::string& tool, const Place& place) {
    if (matches_any(": [[] test echo true false printf", tool)) return true;
    const auto [known, is_new] = installed_.try_emplace(
        tool + ' ' + (tool.contains('/') ? place.folder : place.environment.get("PATH")));
    if (!is_new) return known->second;
    const std::string path = tool.contains('/') ? root_.resolve(join_path(place.folder, tool)).path : tool;
    // A program that the build has made counts, but an archive or a stamp does not.
    const bool made = std::ranges::any_of(
        result_.steps, [&](const MakeStep& step) { return step.kind == Kind::Link && step.output == path; });
    return known->second = made || find_program(path, place.environment).has_value();
  }

  void add_step(MakeStep step) {
    step.makefile = lines_.back().makefile;
    step.variables = lines_.back().variables;
    step.may_fail = std::ranges::any_of(lines_, &Line::may_fail);
    if (step.kind == Kind::Link && request_.note_link)
      request_.note_link(result_.steps.size(), *lines_.back().scope, *lines_.back().written);
    result_.steps.push_back(std::move(step));
  }

  bool is_named_by(std::string_view variables, const Command& command) const {
    return std::ranges::any_of(lines_.back().variables, [&](const std::string& name) {
      return matches_any(variables, name) && result_.tools.contains(name) &&
             result_.tools.at(name).tool.text == command.tool.text;
    });
  }

  int run_command(const Words& words, const Place& place) {
    if (++commands_ > kMostCommands) throw Error("the makefiles run more than 100,000 commands");
    const Command command = Command::parse(words, place.folder, place.environment);
    const std::string tool = base_name(command.tool.text);
    const bool installed = is_installed(command.tool.text, {place.folder, command.environment});
    const int status = installed ? 0
                                 : stumble(Fault::NoSuchTool,
                                           sformat("make runs `{}`, which is no program", command.tool.text),
                                           command.tool.text);
    if (installed) {
      if (std::optional<FileCommands::Effect> effect = file_commands_.run(command)) {
        for (MakeStep& step : effect->steps) add_step(std::move(step));
        return effect->complaint.empty()
                   ? effect->status
                   : stumble(Fault::CommandFails, effect->complaint, join(command.words()));
      }
    }
    if (matches_any("make gmake", tool)) {
      const Strings all = command.words();
      start_make({all.begin() + 1, all.end()}, {place.folder, command.environment});
      return status;
    }
    // A missing compiler is still taken to do its work, so that the steps after it can be judged.
    const std::optional<Kind> kind = !installed && is_named_by("ARCHIVER AR", command)
                                         ? Kind::Archive
                                         : kind_of(command, is_named_by("*CC *CXX *FC LINKER LD", command));
    if (kind) return std::max(status, run_build_tool(*kind, command));
    if (installed) add_step({tool.ends_with("ranlib") ? Kind::Index : Kind::Other, command});
    return status;
  }

  int run_build_tool(Kind kind, const Command& command) {
    const Strings words = command.words();
    if (kind == Kind::Archive &&
        (words.size() < 3 || words[2].ends_with(".o") ||
         words[1].find_first_not_of("-rqcsuvSUDPTf") != std::string::npos ||
         std::ranges::count_if(words[1], [](char c) { return c == 'r' || c == 'q'; }) != 1))
      return stumble(Fault::CommandFails,
                     sformat("`{}` is not told to add its objects to an archive", command.tool.text),
                     "archive");
    const std::string named = join_path(command.folder, output_of(kind, command));
    // An output in / comes from an empty variable, and only root could write it.
    const bool has_folder =
        !place_of(root_, named).empty() && !root_.is_folder(named) && folder_of(named) != "/";
    if (!root_.is_folder(named)) files_.plan_unknown(named);
    for (const std::string& source : kind == Kind::Compile ? command.sources() : Strings()) {
      if (!command.output()) files_.plan_unknown(join_path(command.folder, object_of(command, source)));
    }
    add_step({kind, command, place_of(root_, named)});
    return has_folder ? 0
                      : stumble(Fault::NoOutputFolder,
                                sformat("`{}` cannot write {}", command.tool.text, named), named);
  }

  Toolchain& toolchain_;
  Sources& sources_;
  FileSet& files_;
  Root& root_;
  const MakeRequest& request_;
  FileCommands file_commands_;
  MakeReplay result_;
  std::vector<Invocation> calls_;
  std::vector<Line> lines_;
  std::map<std::string, bool> installed_;
  std::size_t commands_ = 0;
};

}  // namespace

MakeReplay replay_make(Toolchain& toolchain, Sources& sources, FileSet& files, const MakeRequest& request) {
  return Replayer(toolchain, sources, files, request).replay();
}

}  // namespace linkcheck
