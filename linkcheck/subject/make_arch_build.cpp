#include "linkcheck/subject/make_arch_build.h"

#include "linkcheck/shell/shell.h"
#include "linkcheck/subject/tree_layout.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

std::unique_ptr<Makefile> read_make_arch(Machine& machine, Subject& subject, const std::string& folder,
                                         const Strings& overrides) {
  const Environment& environment = machine.options.environment;
  Strings all{"arch=" + arch_name_of(subject.path)};
  append(all, subject.overrides(machine.options.overrides));
  append(all, overrides);
  const auto run_shell = [&machine, folder](const std::string& script) {
    return machine.toolchain.run_shell(script, folder, machine.options.environment);
  };
  auto makefile =
      std::make_unique<Makefile>(subject.sources, MakeContext{folder, environment, all, run_shell});
  makefile->read(subject.path);
  return makefile;
}

}  // namespace

bool is_hpl_tree(Root& root, const std::string& folder) {
  return root.is_file(join_path(folder, "Make.top")) || root.is_folder(join_path(folder, "testing/ptest"));
}

std::string arch_name_of(const std::string& path) {
  const std::string name = base_name(path);
  return name.substr(name.find('.') + 1);
}

std::string find_tree(Machine& machine, Subject& subject) {
  const Options& options = machine.options;
  Root& root = machine.root();
  if (options.bundled_solver) return {};
  if (!options.tree.empty() && !is_hpl_tree(root, options.tree)) {
    throw Error(
        sformat("{} is not an HPL source tree: it has neither Make.top nor testing/ptest", options.tree));
  }
  const std::string folder = folder_of(subject.path);
  // HPCC and HPCG keep the file one folder below their top.
  const std::string real_folder = root.resolve(folder).path;
  std::string above = folder_of(real_folder);
  if (options.tree.empty() && layout_of(root, above).settings_folder == "/" + base_name(real_folder))
    return above;
  std::string tree = options.tree;
  if (tree.empty()) {
    tree = is_hpl_tree(root, folder)
               ? folder
               : join_path(folder, read_make_arch(machine, subject, folder, {})->value_of("TOPdir"));
  }
  return is_hpl_tree(root, tree) ? root.resolve(tree).path : "";
}

MakeArchBuild::MakeArchBuild(Machine& machine, Subject& subject)
    : Build(machine, subject), arch_(arch_name_of(subject.path)) {}

std::string MakeArchBuild::start_folder() const {
  return folder_of(join_path(link()->folder, link()->output().value_or("a.out")));
}

std::unique_ptr<Makefile> MakeArchBuild::read_makefile(const std::string& folder, const Strings& overrides) {
  return read_make_arch(machine_, subject_, folder, overrides);
}

Words MakeArchBuild::split_recipe(Makefile& makefile, std::string_view recipe,
                                  const Environment& environment) {
  const TracedText line = quote_real_paths(machine_.root(), makefile.expand(recipe), unquoted_paths_);
  const std::string folder = makefile.folder();
  const std::vector<Words> commands = split_commands(
      line, {machine_.toolchain.working_folder(folder), environment, [&](const std::string& script) {
               return machine_.toolchain.run_shell(script, folder, environment);
             }});
  if (commands.size() > 1) {
    makefile.fail(commands[0].back().span, sformat("the shell would take this for several commands: {}",
                                                   join(split_blanks(line.text()))));
  }
  return commands.empty() ? Words() : commands[0];
}

Words MakeArchBuild::expand_words(Makefile& makefile, std::string_view recipe) {
  return split_recipe(makefile, recipe, makefile.recipe_environment());
}

Command MakeArchBuild::expand_command(Makefile& makefile, std::string_view recipe) {
  Environment environment = makefile.recipe_environment();
  const Words words = split_recipe(makefile, recipe, environment);
  return Command::parse(words, makefile.folder(), std::move(environment));
}

Strings MakeArchBuild::link_words(const Strings& objects, const std::string& output) {
  Strings words{link()->tool.text};
  bool placed = false;
  for (const Argument& argument : link()->arguments) {
    const bool own_object = is_product(argument);
    if (own_object && !std::exchange(placed, true)) append(words, objects);
    if (!own_object && !argument.text.starts_with("-o")) append(words, argument.words);
  }
  append(words, {"-o", output});
  return words;
}

const Preprocessed* MakeArchBuild::probe() {
  if (!probe_ && !compiles_.empty()) probe_ = machine_.preprocess({{compile(), probe_source()}})[0];
  return probe_.get();
}

Target MakeArchBuild::target() {
  if (target_ || compiles_.empty()) return target_;
  const Unwrapped driver = machine_.toolchain.unwrap(compile());
  std::string triplet = base_name(driver.command.tool.text);
  if (driver.tool_exists && dialect_of(triplet) == Dialect::Gcc) {
    Strings question{driver.command.tool.text, "-dumpmachine"};
    for (const Argument* flag : driver.command.matching("--target=* -target=*"))
      append(question, flag->words);
    triplet = machine_.toolchain.ask(question, compile()).output;
  }
  const bool narrow = triplet.starts_with("x86_64") && compile().has("-m32");
  const Processor* processor = processor_of_triplet(narrow ? "i386" : triplet);
  return target_ = processor != nullptr ? processor->target : host_target();
}

std::string MakeArchBuild::sysroot() const {
  const std::vector<const Argument*> flags =
      compiles_.empty() ? std::vector<const Argument*>() : compile().matching("--sysroot=*");
  if (flags.empty()) return machine_.options.sysroot;
  return tidy_path(join_path(compile().folder, flags.back()->text.substr(flags.back()->text.find('=') + 1)));
}

const CudaToolkit* MakeArchBuild::cuda() {
  if (link() == nullptr) return nullptr;
  if (!toolkits_) {
    Strings hints{makefile_->value_of("NVCC")};
    for (const Command* command : {link(), &compile()}) {
      for (const Argument* argument : command->matching("-L/* -I/*"))
        hints.push_back(argument->text.substr(2));
    }
    toolkits_ = find_cuda_toolkits(machine_, sysroot(), target(), hints);
  }
  return toolkits_->empty() ? nullptr : &toolkits_->front();
}

}  // namespace linkcheck
