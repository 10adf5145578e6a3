#include "linkcheck/subject/bundled_build.h"

#include "linkcheck/elf/described_binary.h"
#include "linkcheck/knowledge/compilers.h"
#include "linkcheck/knowledge/cuda.h"
#include "linkcheck/knowledge/hpl.h"
#include "linkcheck/machine/folders.h"
#include "linkcheck/machine/providers.h"
#include "linkcheck/subject/make_arch_editor.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

constexpr std::string_view kOnlyForC =
    "-std=* -ansi -Wstrict-prototypes -Wmissing-prototypes -W*implicit* -Werror -Werror=*";
/// HPL's own library, and the GPU driver, without which the solver must still start.
constexpr std::string_view kLeftOut = "*/libhpl.a -lcuda */libcuda.so*";

Word cxx_driver_for(const Command& compiler) {
  const Strings names = cxx_drivers_for(compiler.tool.text);
  // Cray's is CC, but beside any other cc that name would be a stranger.
  const std::string* found = find_first(names, [&](const std::string& name) {
    return (base_name(name) != "CC" || compiler.environment.has("CRAYPE_VERSION")) &&
           find_program(name, compiler.environment, compiler.folder);
  });
  return {found != nullptr ? *found : names.front(), compiler.tool.span};
}

void add_words(Command& command, const Strings& words) {
  append(command.arguments, parse_arguments(words_from_nowhere(words)));
}

}  // namespace

BundledBuild::BundledBuild(Machine& machine, Subject& subject) : MakeArchBuild(machine, subject) {
  makefile_ = read_makefile(machine.root().resolve(folder_of(subject.path)).path, {"HPLlib="});
  const auto is_set = [&](const char* name) {
    return makefile_->find(name) != nullptr && makefile_->find(name)->origin >= Origin::File;
  };
  if (!is_set("CC") && !is_set("LAlib") && !is_set("HPL_LIBS")) {
    throw Error(
        sformat("{} is not a Make.<arch>: it sets neither CC nor LAlib", subject.sources.file(1).name));
  }

  editor_ = std::make_unique<MakeArchEditor>(
      subject.sources, *makefile_, *makefile_,
      is_set("HPL_LIBS") ? "F2CDEFS HPL_OPTS MPinc" : "F2CDEFS HPL_OPTS MPinc LAlib MPlib");
  Command& compiler =
      compiles_.emplace_back(CompileCommand{expand_command(*makefile_, "$(CC) $(CCFLAGS)"), "CCFLAGS"})
          .command;
  tools_.push_back({"CC", expand_command(*makefile_, "$(CC)"), BuildTool::Job::Compile});
  // A short file need not gather its settings in CCFLAGS.
  for (const Argument& argument :
       parse_arguments(expand_words(*makefile_, "$(F2CDEFS) $(HPL_OPTS) $(MPinc)"))) {
    if (find_first(compiler.arguments, [&](const Argument& other) { return other.text == argument.text; }) ==
        nullptr) {
      compiler.arguments.push_back(argument);
    }
  }
  if (is_set("CXX")) {
    const Command cxx = expand_command(*makefile_, "$(CXX)");
    compiler.arguments.insert(compiler.arguments.begin(), cxx.arguments.begin(), cxx.arguments.end());
    compiler.tool = cxx.tool;
    tools_.push_back({"CXX", cxx, BuildTool::Job::Compile});
  } else {
    compiler.tool = cxx_driver_for(compiler);
    tools_.push_back(
        {"the C++ driver that goes with CC", {compiler.tool, {}, compiler.folder, compiler.environment}});
  }
  if (is_set("LINKER"))
    tools_.insert(tools_.begin() + 1,
                  {"LINKER", expand_command(*makefile_, "$(LINKER)"), BuildTool::Job::Link});
  if (is_set("NVCC")) tools_.push_back({"NVCC", expand_command(*makefile_, "$(NVCC)")});
  std::erase_if(compiler.arguments,
                [](const Argument& argument) { return matches_any(kOnlyForC, argument.text); });
  if (!machine.options.sysroot.empty() && !compiler.has("--sysroot=*"))
    add_words(compiler, {"--sysroot=" + sysroot()});

  link_ =
      expand_command(*makefile_, sformat("{} $(LINKFLAGS) {} {}", is_set("LINKER") ? "$(LINKER)" : "$(CC)",
                                         kObjects, is_set("HPL_LIBS") ? "$(HPL_LIBS)" : "$(LAlib) $(MPlib)"));
  make_link_command(*link_);
}

void BundledBuild::make_link_command(Command& link) {
  gpu_ = compile().has("-DCUDA -DCUDA=*") || link.has("-lcublas* */libcublas*");
  std::erase_if(link.arguments, [](const Argument& argument) {
    return matches_any(kLeftOut, argument.text) ||
           family_of_word(argument.text) == family_with_id(kFermi.shim_family) ||
           matches_any(kOnlyForC, argument.text);
  });
  const bool links_with_cc = link.tool.text == tools_.front().command.tool.text;
  if (links_with_cc) link.tool = compile().tool;
  if (!link.has("--sysroot=*") && !sysroot().empty()) add_words(link, {"--sysroot=" + sysroot()});
  if (const CudaToolkit* toolkit = gpu_ ? cuda() : nullptr) {
    for (const std::string& lib : toolkit->libs()) {
      add_words(link, {"-L" + lib});
      const std::string folder = at_run_time(lib);
      if (machine_.options.run_paths && !matches_any("/usr/lib* /lib*", folder))
        add_words(link, {"-Xlinker", "-rpath", "-Xlinker", folder});
    }
    add_words(link, {"-lcublas", "-lcublasLt", "-lcudart"});
  }
  if (!links_with_cc) add_words(link, {"-lstdc++"});
  add_words(link, {"-lm", "-ldl", "-lpthread", "-o", sformat("{}/bin/{}/xhpl", link.folder, arch_)});
}

std::string BundledBuild::at_run_time(const std::string& path) const {
  return is_inside(path, sysroot()) ? path.substr(sysroot().size()) : path;
}

std::string BundledBuild::nccl() {
  if (!gpu_ || cuda() == nullptr) return {};
  const Providers providers(machine_.files(),
                            library_folders(machine_.root(), machine_.options, sysroot(), target(), {}),
                            target());
  const std::vector<InstalledLibrary> copies = providers.named(":libnccl.so.2");
  return copies.empty() ? "" : at_run_time(copies[0].path);
}

std::vector<FailedCompile> BundledBuild::failed_compiles() {
  if (probe()->missing_header.empty()) return {};
  return {{compiles_.data(), probe_source(), probe()->missing_header}};
}

/// The solver is ours, so its needs are known without compiling it.
FileSet& BundledBuild::files() {
  if (files_) return *files_;
  FileSet& files = files_.emplace(&machine_.files());
  auto objects = std::make_shared<DescribedBinary>(BinaryKind::Object, target());
  objects->define("main");
  Strings symbols;
  for (const std::string& routine : solver_imports("blas"))
    symbols.push_back(spell_blas_routine(routine, *probe()));
  append(symbols, solver_imports("mpi"));
  // Open MPI's handles are addresses; MPICH's are numbers, and leave no trace in an object.
  if (mpi_family_of(*probe()) == family_with_id("openmpi")) symbols.emplace_back("ompi_mpi_comm_world");
  symbols.emplace_back("__gxx_personality_v0");
  for (const char* group : {"cublas", "cudart"}) {
    if (gpu_ && cuda() != nullptr) append(symbols, solver_imports(group));
  }
  for (const std::string& symbol : symbols) objects->require(symbol);
  files.plan(join_path(link()->folder, kObjects), std::shared_ptr<const Binary>(objects));
  files.plan_folder(sformat("{}/bin/{}", link()->folder, arch_));
  return files;
}

Strings BundledBuild::cxx_words() {
  Strings words = compile().words();
  words.insert(words.begin() + 1, "-O2");  // First, so that the file's own level wins.
  append(words, {"-std=c++17", "-pthread"});
  // The residual check must see a NaN.
  if (probe()->defines("__FAST_MATH__") || probe()->macro("__FINITE_MATH_ONLY__") == "1")
    words.emplace_back("-fno-fast-math");
  if (gpu_ && cuda() != nullptr) {
    words.emplace_back("-DHPL_WITH_CUDA");
    append(words, cuda()->include_flags());
  }
  if (const std::string path = nccl(); !path.empty() && machine_.options.run_paths)
    words.push_back(sformat("-DHPL_NCCL_LIBRARY={:?}", path));
  return words;
}

std::optional<Command> BundledBuild::gpu_compile() {
  if (!gpu_) return std::nullopt;
  const bool named = makefile_->find("NVCC") != nullptr;
  Command command = expand_command(*makefile_, named ? "$(NVCC) $(NVCCFLAGS)" : "nvcc $(NVCCFLAGS)");
  if (!named && cuda() != nullptr && !cuda()->nvcc.empty()) command.tool.text = cuda()->nvcc;
  add_words(command, {"-std=c++17", "-O2", "-DHPL_WITH_CUDA", "-Xcompiler", "-fPIC"});
  const std::string host = probe()->driver.command.tool.text;
  if (!command.has(kHostCompilerFlags) && !command.environment.has("NVCC_CCBIN") &&
      matches_any("*g++*", base_name(host)))
    add_words(command, {"-ccbin", host});
  if (cuda() != nullptr && (!sysroot().empty() || !cuda()->blas_lib.empty()))
    add_words(command, cuda()->include_flags());
  if (command.has(kGpuTargetFlags)) return command;

  std::vector<int> gpus = machine_.gpus();
  std::sort(gpus.begin(), gpus.end());
  for (const int sm : gpus) add_words(command, {gencode_for(sm)});
  add_words(command, {gpus.empty() ? "-arch=all-major"
                                   : sformat("-gencode=arch=compute_{0},code=compute_{0}", gpus.back())});
  return command;
}

}  // namespace linkcheck
