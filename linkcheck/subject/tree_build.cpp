#include "linkcheck/subject/tree_build.h"

#include "linkcheck/knowledge/hpl.h"
#include "linkcheck/shell/shell.h"
#include "linkcheck/subject/hpcg_editor.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

using Kind = MakeStep::Kind;

/// What netlib's own Makefile has Make.top do.
constexpr std::string_view kStockGoals =
    "startup_dir startup_src startup_tst refresh_src refresh_tst build_src build_tst";

/// An option that lacks its value takes a different source for it each time.
bool is_same_flag(const Argument& a, const Argument& b) {
  return a.text == b.text || (a.option_span && a.option_span == b.option_span && a.text.ends_with(".c"));
}

/// The command without what differs from one source to the next.
Command flags_of(Command command) {
  std::erase_if(command.arguments, [](const Argument& argument) {
    return argument.kind == Argument::Kind::Source ||
           (!argument.span && (argument.text == "-c" || argument.text.starts_with("-o")));
  });
  return command;
}

}  // namespace

bool can_be_topdir(std::string_view path) {
  return path.find_first_of(kShellSpecials) == std::string_view::npos &&
         path.find_first_of("\n#:=") == std::string_view::npos;
}

TreeBuild::TreeBuild(Machine& machine, Subject& subject, std::string top)
    : MakeArchBuild(machine, subject),
      top_(std::move(top)),
      layout_(layout_of(machine.root(), top_)),
      files_(&machine.files()) {
  read_settings();
  replay_makefiles();
  find_program_link();
  list_tools();
  list_compiles();
}

/// Reads the file by itself, at the top and in a leaf, for the editor and to judge TOPdir.
void TreeBuild::read_settings() {
  top_makefile_ = read_makefile(top_, {});
  // `MAKE = make TOPdir=$(TOPdir)` hands the top's values down to the leaves.
  Strings handed_down = split_quoted(top_makefile_->value_of("MAKE"));
  std::erase_if(handed_down, [](const std::string& word) { return !matches_any("[A-Za-z_]*=*", word); });
  const std::string leaf =
      sformat("{}{}{}", top_, layout_.link_folder, &layout_ == &kHplLayout ? "/" + arch_ : "");
  machine_.toolchain.mirror_folder(top_, leaf);
  makefile_ = read_makefile(leaf, handed_down);
  topdirs_ = {top_makefile_->value_of("TOPdir"), makefile_->value_of("TOPdir")};
  if (&layout_ != &kHplLayout) topdirs_.first = topdirs_.second;  // Only HPL uses it at the top.
  if (!leads_to_top(topdirs_.first) || !leads_to_top(topdirs_.second)) {
    corrections_ = {"TOPdir=" + writable_top()};
    append(handed_down, corrections_);
    makefile_ = read_makefile(leaf, handed_down);
  }
  // The editor learns which variable leads to which as they are expanded.
  makefile_->expand("$(CC) $(CCFLAGS) $(CCNOOPT) $(LINKER) $(LINKFLAGS) $(HPL_LIBS) $(HPLlib) $(BINdir)");
  if (&layout_ == &kHpcgLayout) {
    makefile_->expand("$(CXX) $(CXXFLAGS) $(HPCG_LIBS)");
    editor_ = std::make_unique<HpcgEditor>(subject_.sources, *makefile_, *top_makefile_, "");
  } else {
    editor_ = std::make_unique<MakeArchEditor>(subject_.sources, *makefile_, *top_makefile_, "");
  }
}

std::string TreeBuild::settings_path() const {
  return sformat("{}{}/Make.{}", top_, layout_.settings_folder, arch_);
}

void TreeBuild::replay_makefiles() {
  Root& disk = machine_.root();
  const std::string own_path = disk.resolve(subject_.path).path;
  if (!disk.exists(own_path)) files_.plan_unknown(own_path);
  if (!is_read_by_make()) files_.plan_link(settings_path(), own_path);

  MakeRequest request{
      .folder = top_, .arguments = {"arch=" + arch_}, .environment = machine_.options.environment};
  append(request.arguments, subject_.overrides(machine_.options.overrides));
  append(request.arguments, corrections_);
  if (!disk.is_file(top_ + "/Makefile") || disk.is_file(top_ + "/config.status")) {
    unknown_.push_back(
        "the tree lacks HPL's own Makefile, or configure has replaced it, so plain `make` does not read this "
        "file");
    append(request.arguments, split_blanks(sformat("-f Make.top {}", kStockGoals)));
  }
  request.foreign_text = [&](const std::string& path, Span included_at) -> std::optional<std::string> {
    if (path == own_path || included_at) return std::nullopt;
    return with_source_edits(machine_.files().open(path).bytes, path, subject_.source_edits);
  };
  request.as_meant = [&](const TracedText& line) { return quote_real_paths(disk, line, unquoted_paths_); };
  make_ = replay_make(machine_.toolchain, subject_.sources, files_, request);
}

void TreeBuild::find_program_link() {
  for (const MakeStep& step : make_.steps) {
    if (step.kind == Kind::Other)
      add_once(unknown_,
               sformat("the effects of `{}` are not known", join(split_blanks(join(step.command.words())))));
    if (step.kind != Kind::Link) continue;
    machine_.toolchain.mirror_folder(top_, step.command.folder);
    const auto is_xhpl = [&](const MakeStep& link) { return base_name(link.output) == layout_.program; };
    if (!step.command.has("-shared") && (program_ == nullptr || !is_xhpl(*program_)) &&
        (is_xhpl(step) || step.command.has("*.o")))
      program_ = &step;
  }
  if (program_ != nullptr) {
    link_ = program_->command;
  } else if (std::ranges::none_of(make_.faults, &MakeFault::is_fatal)) {
    make_.faults.push_back({.kind = MakeFault::Kind::NoProgram,
                            .description = "make ends without linking a program",
                            .is_fatal = true});
  }
}

/// The compilers and archivers, and any other tool that may be why make fails.
void TreeBuild::list_tools() {
  Strings variables{std::string(layout_.compiler)};
  const auto add_tools_among = [&](const Strings& names) {
    for (const std::string& name : names) {
      const bool is_users = editor_->value_span(name) || !usual_value_of(name).empty() || name == "LINKER";
      if (make_.tools.contains(name) && is_users) add_once(variables, name);
    }
  };
  if (program_ != nullptr) add_tools_among(program_->variables);
  for (const MakeStep& step : make_.steps) {
    if (step.kind == Kind::Compile || step.kind == Kind::Archive || step.kind == Kind::Link)
      add_tools_among(step.variables);
  }
  if (std::ranges::any_of(make_.faults, &MakeFault::is_fatal)) {
    for (const MakeFault& fault : make_.faults) add_tools_among(fault.variables);
  }
  for (const std::string& name : variables) {
    using Job = BuildTool::Job;
    const Command command = expand_command(*makefile_, sformat("$({})", name));
    // An empty variable in front of a command, such as $(TIME), is no fault unless it stands for a tool.
    const Job job = matches_any("CC CXX", name) ? Job::Compile : name == "LINKER" ? Job::Link : Job::Other;
    if (!command.tool.text.empty() || job != Job::Other || !usual_value_of(name).empty())
      tools_.push_back({name, command, job});
  }
}

void TreeBuild::list_compiles() {
  if (program_ == nullptr) return;
  for (const MakeStep* step = make_.steps.data(); step != program_; ++step) {
    if (step->kind != Kind::Compile) continue;
    Command command = flags_of(step->command);
    const std::string* flags = find_first(step->variables, [&](const std::string& name) {
      return matches_any("CCFLAGS CCNOOPT", name) ||
             (matches_any("*FLAGS* *OPT*", name) && editor_->value_span(name));
    });
    const std::string variable = flags != nullptr ? *flags : "";
    CompileCommand* same = find_first(compiles_, [&](const CompileCommand& other) {
      return other.flags_variable == variable && (!variable.empty() || other.makefile == step->makefile) &&
             other.command.tool.text == command.tool.text &&
             std::ranges::equal(other.command.arguments, command.arguments, is_same_flag);
    });
    if (same == nullptr)
      same = &compiles_.emplace_back(CompileCommand{std::move(command), variable, step->makefile});
    for (const std::string& name : step->command.sources())
      same->sources.push_back(files_.root().resolve(join_path(step->command.folder, name)).path);
  }
  // The main command is the one that compiles the program's own objects, which come last.
  const auto main = std::ranges::find_if(
      compiles_.rbegin(), compiles_.rend(),
      [&](const CompileCommand& compile) { return compile.flags_variable == layout_.compile_flags; });
  if (main != compiles_.rend()) std::swap(compiles_.front(), *main);
  for (const CompileCommand& compile : compiles_)
    machine_.toolchain.mirror_folder(top_, compile.command.folder);
}

std::string TreeBuild::probe_source() const {
  const Strings& sources = compiles_[0].sources;
  // In HPCC and HPCG, only some sources have the headers that show the MPI and the BLAS.
  const std::string* best = find_first(sources, [&](const std::string& source) {
    return &layout_ != &kHplLayout && matches_any("HPL_pdtest.c main.cpp", base_name(source));
  });
  return best != nullptr ? *best : sources.empty() ? "<mpi.h>" : sources.back();
}

bool TreeBuild::is_product(const Argument& argument) {
  const std::string name = library_named_by(argument.text);
  return std::ranges::any_of(make_.steps, [&](const MakeStep& step) {
    return !name.empty() &&
           (base_name(step.output) == name || base_name(step.output) == replace_all(name, ".so", ".a"));
  });
}

Products& TreeBuild::products() {
  if (!products_) {
    const std::span before_program(
        make_.steps.data(),
        program_ != nullptr ? static_cast<std::size_t>(program_ - make_.steps.data()) : 0);
    const bool unchanged =
        !subject_.edited && subject_.source_edits.empty() && machine_.options.overrides.empty();
    products_.emplace(machine_, subject_, files_, before_program, unchanged && is_read_by_make());
  }
  return *products_;
}

FileSet& TreeBuild::files() {
  products();
  return files_;
}

std::vector<FailedCompile> TreeBuild::failed_compiles() {
  std::vector<FailedCompile> failed;
  for (const std::pair<std::string, Outcome>& failure : products().failures()) {
    const CompileCommand* compile = find_first(
        compiles_, [&](const CompileCommand& one) { return contains(one.sources, failure.first); });
    failed.push_back({compile, failure.first, find_missing_header(failure.second.errors), failure.second});
  }
  return failed;
}

/// In one unoptimised object, code that the real link would leave out can still need a symbol. Every BLAS and
/// MPI has all of its routines, so only the other symbols are in doubt.
bool TreeBuild::look_closer_at(const LinkResult& link) {
  constexpr std::size_t kMostInDoubt = 8;  // More than this means that a whole library is missing.
  Strings in_doubt;
  const auto add = [&](const std::string& symbol) {
    const Role role = owner_of_symbol(symbol).role;
    if (role != Role::Blas && role != Role::Mpi) in_doubt.push_back(symbol);
  };
  for (const UndefinedSymbol& symbol : link.undefined) {
    if (symbol.user != kNobody && link.input_of(symbol.user).file->planned &&
        link.input_of(symbol.user).file->archive)
      add(symbol.name);
  }
  for (const DuplicateSymbol& symbol : link.duplicates) add(symbol.name);
  return link.problems.empty() && has_all_objects() && in_doubt.size() <= kMostInDoubt &&
         products().separate_users_of(in_doubt);
}

Strings TreeBuild::unknown() {
  Strings reasons = unknown_;
  append(reasons, products().unknown());
  return reasons;
}

std::string TreeBuild::resolve(const std::string& path) const {
  const std::string joined = join_path(makefile_->folder(), path);
  const Resolved found = machine_.root().resolve(path.starts_with('/') ? joined : tidy_path(joined));
  if (found) return found.path;
  const std::string tidy = tidy_path(joined);
  return join_path(resolve(folder_of(tidy)), base_name(tidy));
}

bool TreeBuild::leads_to_top(const std::string& topdir) const {
  return !layout_.needs_topdir || (can_be_topdir(topdir) && resolve(topdir) == this->topdir());
}

bool TreeBuild::is_read_by_make() const {
  Root& root = machine_.root();
  return root.resolve(settings_path()).path == root.resolve(subject_.path).path;
}

std::string TreeBuild::topdir_in(const std::string& copy) {
  Sources unshown;
  const auto run_shell = [&](const std::string& script) {
    return machine_.toolchain.run_shell(script, folder_of(copy), machine_.options.environment);
  };
  Makefile makefile(unshown, {folder_of(copy), machine_.options.environment, {"arch=" + arch_}, run_shell});
  makefile.read(copy);
  return makefile.value_of("TOPdir");
}

}  // namespace linkcheck
