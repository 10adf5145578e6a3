// A new file starts as a skeleton with a compiler and no libraries; the fixes of `check` fill in the rest.
#include "tool/builder/new_make_arch.h"

#include "linkcheck/knowledge/hpl.h"
#include "linkcheck/machine/mpi_install.h"
#include "linkcheck/replay/blas_in_use.h"
#include "linkcheck/replay/mpi_in_use.h"
#include "linkcheck/shell/shell.h"
#include "linkcheck/subject/bundled_build.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"
#include "rules/checks/checks.h"
#include "rules/examine/mend.h"

namespace tool {
namespace {

struct Skeleton {
  std::string cc;
  std::string archiver = "ar";
  Strings flags;
  std::string options;
  std::string libraries;
};

std::string text_of(const std::string& name, const Skeleton& skeleton) {
  const auto value = [](const std::string& text) { return text.empty() ? "" : " " + text; };
  return sformat(
      R"(# Written by `hpl-doctor init`. For `hpl-doctor build --arch={0}`, or `make arch={0}` in an HPL tree.
SHELL        = /bin/sh
CD           = cd
CP           = cp
LN_S         = ln -fs
MKDIR        = mkdir -p
RM           = rm -f
TOUCH        = touch

ARCH         = {0}
# HPL is compiled three folders below its top.
TOPdir       = ../../..
INCdir       = $(TOPdir)/include
BINdir       = $(TOPdir)/bin/$(ARCH)
LIBdir       = $(TOPdir)/lib/$(ARCH)
HPLlib       = $(LIBdir)/libhpl.a

MPinc        =
MPlib        =
LAlib        ={1}
F2CDEFS      = -DAdd_ -DF77_INTEGER=int -DStringSunStyle
HPL_OPTS     ={2}
HPL_INCLUDES = -I$(INCdir) $(MPinc)
HPL_DEFS     = $(F2CDEFS) $(HPL_OPTS) $(HPL_INCLUDES)
HPL_LIBS     = $(HPLlib) $(LAlib) $(MPlib)

CC           = {3}
CCNOOPT      = $(HPL_DEFS){4} -O0
CCFLAGS      = $(HPL_DEFS){4} -O2
LINKER       = $(CC)
LINKFLAGS    = $(CCFLAGS)
ARCHIVER     = {5}
ARFLAGS      = r
RANLIB       = echo
)",
      name, value(skeleton.libraries), value(skeleton.options), make_quote(shell_quote(skeleton.cc)),
      value(make_quote(shell_join(skeleton.flags))), skeleton.archiver);
}

/// Empty if a cross build has all that it needs.
Findings missing_for_cross_build(Machine& machine, const Processor& processor, const std::string& cc) {
  const Options& options = machine.options;
  Findings missing;
  if (!find_program(cc, options.environment)) missing.push_back(no_cross_compiler(machine, cc));
  if (options.sysroot.empty()) missing.push_back(no_sysroot_for(processor));
  return missing;
}

void ask_for_gpu(Machine& machine, Skeleton& skeleton) {
  const Options& options = machine.options;
  const std::string tree = options.tree.empty() ? options.folder : options.tree;
  skeleton.options = "-DCUDA";
  if (options.bundled_solver || !is_hpl_tree(machine.root(), tree)) return;
  if (!machine.root().is_folder(join_path(tree, kFermi.shim_folder)))
    throw Error(sformat("the HPL tree in {} has no GPU code; add --solver=bundled", tree));
  skeleton.libraries = kFermi.libraries;
  skeleton.flags.emplace_back(kFermi.flags);
}

Strings describe_choices(Machine& machine, Replay& replay) {
  const auto also = [](const Strings& others) {
    return others.empty() ? "" : "; also found: " + join(others, ", ");
  };
  Build& build = replay.build();
  Strings lines{
      sformat("compiler: {}, for {}", build.probe()->driver.command.tool.text, describe(build.target()))};
  for (const MpiLibrary& mpi : mpi_libraries(replay)) {
    Strings others;
    for (const MpiInstall& install : find_mpi_installs(machine, build.sysroot(), build.target())) {
      if (install.family != mpi.family) add_once(others, install.family->name);
    }
    lines.push_back(sformat("MPI:      {} ({}){}", mpi.family->name, mpi.path, also(others)));
  }
  if (const std::optional<BlasLibrary> blas = host_blas(replay); blas && blas->family != nullptr) {
    Strings others;
    for (const Provider& provider : replay.providers().of_role(Role::Blas, {"dgemm_"})) {
      if (provider.family != blas->family) add_once(others, provider.family->name);
    }
    lines.push_back(sformat("BLAS:     {} ({}){}", blas->family->name, blas->path, also(others)));
  }
  if (build.compiles()[0].command.has("-DCUDA") && build.cuda() != nullptr)
    lines.push_back(sformat("CUDA:     {} ({})", build.cuda()->release, build.cuda()->home));
  if (auto* solver = dynamic_cast<BundledBuild*>(&build); solver != nullptr && solver->gpu_compile()) {
    const std::string nccl = solver->nccl();
    lines.push_back("NCCL:     " +
                    (nccl.empty() ? "none found; set NCCL_ROOT to use it between GPUs" : nccl));
  }
  return lines;
}

}  // namespace

Result write_make_arch(Machine& machine, const std::string& name) {
  const Options& options = machine.options;
  const std::string file = "Make." + name;
  const std::string taken =
      sformat("{} exists already, and is left as it is; `hpl-doctor check {}` checks it", file, file);
  if (machine.root().entry(join_path(options.folder, file)).type != FileType::Missing) throw Error(taken);

  const Processor* processor = processor_named(name);
  const bool cross = processor != nullptr && processor->target != host_target();
  const Target target = cross ? processor->target : host_target();
  Skeleton skeleton{.cc = options.cc};
  if (cross) {
    if (skeleton.cc.empty()) skeleton.cc = sformat("{}-gcc", processor->triplet);
    if (Findings missing = missing_for_cross_build(machine, *processor, skeleton.cc); !missing.empty())
      return {.report = {.findings = missing}, .failure = file + " was not written"};
    skeleton.archiver = sformat("{}-ar", processor->triplet);
    skeleton.flags.push_back("--sysroot=" + options.sysroot);
  } else if (skeleton.cc.empty()) {
    const std::vector<MpiInstall> installs = find_mpi_installs(machine, {}, target);
    skeleton.cc = options.environment.has("CRAYPE_VERSION") ? "cc"
                  : installs.empty()                        ? "gcc"
                                                            : installs[0].wrapper;
    if (!find_program(skeleton.cc, options.environment))
      return {.report = {.findings = {no_compiler_at_all(machine)}}, .failure = file + " was not written"};
  }
  const bool toolkit_in_sysroot = cross && !find_cuda_toolkits(machine, options.sysroot, target, {}).empty();
  if (to_upper(name).contains("CUDA") || !options.cuda.empty() || toolkit_in_sysroot)
    ask_for_gpu(machine, skeleton);
  if (!options.cuda.empty()) {
    const std::vector<CudaToolkit> named = find_cuda_toolkits(machine, options.sysroot, target, {});
    skeleton.flags.push_back(sformat("-I{}/include", named.empty() ? options.cuda : named[0].home));
  }

  Subject subject{.kind = Subject::Kind::MakeArch, .path = join_path(options.folder, file)};
  subject.sources.add({file, subject.path, text_of(name, skeleton)});
  const Mended mended = mend(machine, subject, {});
  Result result{.report = mended.report};
  // What was filled in is no news, and what is left has no place in a file that the user has not seen.
  std::erase_if(result.report.findings, [](const Finding& finding) { return finding.fix.has_value(); });
  for (Finding& finding : result.report.findings) finding.location = {};
  if (find_first(result.report.findings, [](const Finding& finding) {
        return finding.severity == Severity::Error && finding.source_edits.empty();
      }) != nullptr) {
    result.failure = file + " was not written";
    return result;
  }
  if (!create_file(subject.path, mended.replay->subject().sources.file(1).text)) throw Error(taken);
  result.outcome = describe_choices(machine, *mended.replay);
  result.outcome.push_back("wrote " + file);
  result.facts = {{"file", file}, {"choices", result.outcome}};
  return result;
}

}  // namespace tool
