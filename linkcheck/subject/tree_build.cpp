#include "linkcheck/subject/tree_build.h"

#include "linkcheck/elf/described_binary.h"
#include "linkcheck/knowledge/hpl.h"
#include "linkcheck/shell/shell.h"
#include "linkcheck/subject/make_arch_editor.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

constexpr std::string_view kStockLink =
    "$(LINKER) $(LINKFLAGS) -o $(BINdir)/xhpl HPL_pddriver.o HPL_pdinfo.o HPL_pdtest.o $(HPL_LIBS)";
/// Where the FERMI tree calls CUDA, its shim and OpenMP.
constexpr std::string_view kForkSources = "testing/ptest/HPL_pdtest.c src/pauxil/HPL_dlaswp00N.c";

const std::string* recipe_with(const Makefile& makefile, std::string_view part) {
  return find_first(makefile.recipes(), [&](const std::string& line) {
    return has_text(line, part) && !trim(line).starts_with('#');
  });
}

}  // namespace

bool can_be_topdir(std::string_view path) {
  return path.find_first_of(kShellSpecials) == std::string_view::npos &&
         path.find_first_of("\n#:=") == std::string_view::npos;
}

TreeBuild::TreeBuild(Machine& machine, Subject& subject, std::string top)
    : MakeArchBuild(machine, subject), top_(std::move(top)) {
  top_makefile_ = read_makefile(top_, {});
  // `MAKE = make TOPdir=$(TOPdir)` hands the top's values down to the leaves.
  Strings handed_down = split_blanks(top_makefile_->value_of("MAKE"));
  std::erase_if(handed_down, [](const std::string& word) { return !matches_any("[A-Za-z_]*=*", word); });
  // A TOPdir that falls apart has a rule of its own, and nothing could be evaluated with it.
  if (!can_be_topdir(top_makefile_->value_of("TOPdir"))) handed_down.push_back("TOPdir=" + writable_top());
  const std::string leaf = sformat("{}/testing/ptest/{}", top_, arch_);
  machine.toolchain.mirror_folder(top_, leaf);
  makefile_ = read_makefile(leaf, handed_down);
  makefile_->read_text(machine.root().read_text(top_ + "/makes/Make.ptest").value_or(""));

  const std::string* recipe = recipe_with(*makefile_, "$(LINKER)");
  const bool readable = recipe != nullptr && !matches_any("*$[@^<+]*", *recipe);
  editor_ = std::make_unique<MakeArchEditor>(subject.sources, *makefile_, *top_makefile_, "");
  compiles_ = {{expand_command(*makefile_, "$(CC) $(CCFLAGS)")},
               {expand_command(*makefile_, "$(CC) $(CCNOOPT)"), Setting::StrictFlags}};
  link_ = expand_command(*makefile_,
                         readable ? std::string_view(*recipe).substr(recipe->find("$(LINKER)")) : kStockLink);
  using Job = BuildTool::Job;
  for (const auto& [variable, job] : {std::pair{"CC", Job::Compile},
                                      {"LINKER", Job::Link},
                                      {"ARCHIVER", Job::Other},
                                      {"RANLIB", Job::Other}})
    tools_.push_back({variable, expand_command(*makefile_, sformat("$({})", variable)), job});
}

std::string TreeBuild::writable_top() const { return can_be_topdir(top_) ? top_ : "../../.."; }

std::string TreeBuild::resolve(const std::string& path) const {
  const std::string joined = join_path(leaf(), path);
  const Resolved found = machine_.root().resolve(path.starts_with('/') ? joined : tidy_path(joined));
  if (found) return found.path;
  const std::string tidy = tidy_path(joined);
  return join_path(resolve(folder_of(tidy)), base_name(tidy));
}

std::string TreeBuild::datatype_source() const {
  const std::string path = top_ + "/src/comm/HPL_packL.c";
  return machine_.root().is_file(path) ? path : "";
}

std::shared_ptr<const Preprocessed> TreeBuild::read_probe() {
  // Those with CUDA's headers first, so that the longest do not start last.
  std::vector<Compilation> compilations = find_shim();
  const std::size_t of_shim = compilations.size();
  for (const std::string& name :
       split_blanks(machine_.root().is_folder(top_ + "/src/cuda") ? kForkSources : "")) {
    const std::string path = join_path(top_, name);
    if (machine_.root().is_file(path)) compilations.push_back({compile(), path});
  }
  compilations.push_back({compile(), datatype_source().empty() ? "<mpi.h>" : datatype_source()});

  const std::vector<std::shared_ptr<const Preprocessed>> read = machine_.preprocess(compilations);
  for (std::size_t index = 0; index < of_shim; ++index)
    shim_->sources.push_back({compilations[index].source, outline(read[index]->code)});
  if (read.back()->complete) fork_sources_.assign(read.begin() + static_cast<long>(of_shim), read.end() - 1);
  return read.back();
}

std::vector<const Preprocessed*> TreeBuild::sources() {
  std::vector<const Preprocessed*> all{probe()};
  for (const std::shared_ptr<const Preprocessed>& source : fork_sources_) all.push_back(source.get());
  return all;
}

Strings TreeBuild::existing_leaves() const {
  Strings leaves;
  for (const char* half : {"/src", "/testing"}) {
    for (const std::string& name : machine_.root().list(top_ + half)) {
      const std::string folder = sformat("{}{}/{}/{}", top_, half, name, arch_);
      if (machine_.root().is_folder(folder)) leaves.push_back(folder);
    }
  }
  return leaves;
}

bool TreeBuild::is_read_by_make() const {
  Root& root = machine_.root();
  return root.resolve(sformat("{}/Make.{}", top_, arch_)).path == root.resolve(subject_.path).path;
}

std::string TreeBuild::topdir_in(const std::string& copy) {
  Sources unshown;
  const auto run_shell = [&](const std::string& script) {
    return machine_.toolchain.run_shell(script, folder_of(copy), machine_.options.environment);
  };
  Makefile makefile(unshown, {folder_of(copy), machine_.options.environment, {"arch=" + arch_}, run_shell});
  makefile.read(copy);
  return resolve(makefile.value_of("TOPdir"));
}

const GpuShim* TreeBuild::shim() {
  probe();
  return shim_ ? &*shim_ : nullptr;
}

std::vector<Compilation> TreeBuild::find_shim() {
  const std::string folder = top_ + "/src/cuda";
  const std::optional<std::string> text = machine_.root().read_text(folder + "/Makefile");
  if (!text) return {};
  const auto run_shell = [&](const std::string& script) {
    return machine_.toolchain.run_shell(script, folder, link()->environment);
  };
  Makefile makefile(subject_.sources, {folder, link()->environment, {}, run_shell, {}});
  makefile.read_text(*text);
  const std::string* link_recipe = recipe_with(makefile, "-shared");
  const std::string* compile_recipe = recipe_with(makefile, " -c ");
  if (link_recipe == nullptr) return {};

  GpuShim& shim = shim_.emplace(
      GpuShim{.makefile = folder + "/Makefile", .link = expand_command(makefile, *link_recipe)});
  shim.compile = compile_recipe != nullptr ? expand_command(makefile, *compile_recipe) : shim.link;
  const std::vector<const Argument*> outputs = shim.link.matching("-o*lib*");
  shim.path = join_path(folder, outputs.empty() ? "libdgemm.so" : outputs[0]->text.substr(2));
  const std::vector<const Argument*> sonames = shim.link.matching("-Wl,-soname[,=]*");
  shim.soname = sonames.empty() ? base_name(shim.path)
                                : sonames[0]->text.substr(std::string_view("-Wl,-soname,").size());

  // It is read with a compiler and a toolkit that are there; its makefile's own choice has a rule of its own.
  Command reader{compile().tool, shim.compile.arguments, folder, shim.compile.environment};
  for (const Argument* include : compile().matching("-I/* --sysroot=*")) reader.arguments.push_back(*include);
  if (const CudaToolkit* toolkit = cuda())
    append(reader.arguments, parse_arguments({{"-I" + toolkit->include, {}}}));
  std::vector<Compilation> compilations;
  for (const std::string& name : machine_.root().list(folder)) {
    const std::string path = join_path(folder, name);
    const std::string_view code = name.ends_with(".c") ? machine_.files().open(path).bytes : "";
    if (has_text(code, "dlopen") || matches_any("*dgemm_ *dgemm_[!a-z]*", code))
      compilations.push_back({reader, path});
  }
  return compilations;
}

void TreeBuild::plan_shim(FileSet& files) {
  auto library = std::make_shared<DescribedBinary>(BinaryKind::SharedLibrary, target());
  library->dynamic.soname = shim_->soname;
  for (const GpuShim::Source& source : shim_->sources) {
    for (const std::string& name : source.outline.definitions) library->define(name);
    for (const CallInSource& call : source.outline.calls) {
      if (matches_any("cublas[A-Z]* dlopen", call.function)) library->require(call.function);
    }
  }
  // If its source could not be read, another rule says why.
  if (library->export_names().empty()) {
    for (const char* name : {"dgemm_", "dtrsm_"}) library->define(name);
  }
  for (const Argument* argument : shim_->link.matching("-lcu*")) {
    const File& file = machine_.files().open(
        sformat("{}/lib{}.so", cuda() != nullptr ? cuda()->lib : "", argument->text.substr(2)));
    if (argument->text != "-lcuda" && file.binary)
      library->dynamic.needed.push_back(file.binary->dynamic.soname);
  }
  files.plan(shim_->path, std::shared_ptr<const Binary>(library));
  const std::string name = base_name(shim_->path);
  for (const std::string& alias : {shim_->soname, name.substr(0, name.find(".so")) + ".so"}) {
    if (alias != name) files.plan_link(join_path(folder_of(shim_->path), alias), name);
  }
}

Strings TreeBuild::symbols_from_sources() {
  Strings symbols = symbols_for(netlib_blas_routines(), netlib_mpi_functions());
  const auto in_shim = [&](const std::string& name) {
    return shim() != nullptr && find_first(shim_->sources, [&](const GpuShim::Source& source) {
                                  return contains(source.outline.definitions, name);
                                }) != nullptr;
  };
  for (const Preprocessed* source : sources()) {
    for (const CallInSource& call : outline(source->code).calls) {
      if (matches_any("MPI_* cuda[A-Z]* cublas[A-Z]* omp_*", call.function) || in_shim(call.function))
        add_once(symbols, call.function);
    }
  }
  return symbols;
}

bool TreeBuild::products_are_current() {
  if (subject_.edited || !is_read_by_make()) return false;
  Root& root = machine_.root();
  Strings products{path_of("HPLlib")};
  for (const Argument& argument : link()->arguments) {
    if (is_own_object(argument)) products.push_back(join_path(leaf(), argument.text));
  }
  const std::int64_t changed = root.resolve(subject_.path).entry.modified;
  return root.exists(leaf() + "/dexe.grd") &&
         std::all_of(products.begin(), products.end(), [&](const std::string& path) {
           return root.resolve(path).entry.modified > changed && !contains(subject_.removed, path) &&
                  machine_.files().open(path).content_target() == target();
         });
}

void TreeBuild::plan_products(FileSet& files) {
  for (const std::string& folder : {leaf(), top_ + "/lib/" + arch_, top_ + "/bin/" + arch_})
    files.plan_folder(folder);
  if (shim() != nullptr) plan_shim(files);
  if (products_are_current()) return;

  const std::string entry = "HPL_pdgesv";
  bool has_main = false;
  for (const Argument& argument : link()->arguments) {
    if (!is_own_object(argument)) continue;
    auto object = std::make_shared<DescribedBinary>(BinaryKind::Object, target());
    if (!std::exchange(has_main, true)) object->define("main");
    object->require(entry);
    files.plan(join_path(leaf(), argument.text), std::shared_ptr<const Binary>(object));
  }
  auto member = std::make_shared<DescribedBinary>(BinaryKind::Object, target());
  member->define(entry);
  for (const std::string& symbol : symbols_from_sources()) member->require(symbol);
  // Whether its folder exists is for the rules to say.
  files.plan(path_of("HPLlib"), std::shared_ptr<const Archive>(Archive::described({{"HPL", member, {}}})));
}

}  // namespace linkcheck
