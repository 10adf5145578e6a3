// GNU ld and the loader look for a library's dependencies on LD_LIBRARY_PATH and in the system, and never in
// the -L folders. So either can pair one install's library with another's.
#include <array>
#include "linkcheck/knowledge/cuda.h"
#include "rules/checks/checks.h"
#include "rules/fixes/compile_fixes.h"
#include "rules/fixes/shared_fixes.h"

namespace rules {

const Rule kVersionSkew{
    "version-skew", "Libraries that belong together, or a library and its headers, come from two installs.",
    "Their sonames agree, so the loader takes each from wherever it finds it first. cuBLAS and "
    "cuBLASLt, and the parts of UCX, work only with their own twins.",
    "Put one install first on every path.", "Trusting equal sonames."};

namespace {

/// Parts of one product that use each other's private interfaces.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kTwins{
    {{"libcublas.so*", "libcublasLt.so*"},
     {"libuc[pt].so*", "libuc[mst].so*"},
     {"libmkl_*", "libmkl_core*"}}};

struct Stranger {
  const LinkInput* user = nullptr;
  const LinkInput* taken = nullptr;
  std::string twin;  ///< The copy that lies beside the user.
};

/// The dependency that came from elsewhere, although the copy beside its user defines the symbol.
Stranger find_stranger(Replay& replay, const UndefinedSymbol& symbol) {
  const LinkResult& link = *replay.link();
  if (symbol.user == kNobody || !link.input_of(symbol.user).file->is_shared_library()) return {};
  const LinkInput& user = link.input_of(symbol.user);
  for (const LinkInput& input : link.inputs) {
    if (!input.indirect) continue;
    const std::string twin = join_path(folder_of(user.file->real_path), input.needed_name());
    if (replay.files().open(twin).defines(symbol.name)) return {&user, &input, twin};
  }
  return {};
}

}  // namespace

void explain_by_other_install(Replay& replay, Unexplained& symbols, Findings& findings) {
  const LinkResult& link = *replay.link();
  Stranger first;
  const UndefinedSymbol* evidence = find_first(symbols, [&](const UndefinedSymbol& symbol) {
    first = find_stranger(replay, symbol);
    return first.user != nullptr && first.user->item.span && !first.user->indirect;
  });
  if (evidence == nullptr || replay.load() == nullptr) return;
  const std::string folder = folder_of(first.twin);
  // The libraries of either install may now miss symbols of their own twins.
  const Unexplained claimed = claim(symbols, [&](const UndefinedSymbol& symbol) {
    const LinkInput* user = find_stranger(replay, symbol).user;
    const bool from_elsewhere =
        symbol.user != kNobody && link.input_of(symbol.user).indirect &&
        replay.files().open(join_path(folder, link.input_of(symbol.user).needed_name())).binary;
    return from_elsewhere || (user != nullptr && folder_of(user->file->real_path) == folder);
  });
  const std::string name = first.taken->needed_name();
  findings.push_back(
      {.rule = &kVersionSkew,
       .message = sformat("{} gets {} from another install: {}", first.user->path, name, first.taken->path),
       .span = first.user->item.span,
       .notes =
           {"the linker looks for a library's dependencies on LD_LIBRARY_PATH, and not in the -L folders"},
       .advice = sformat("put {} first on LD_LIBRARY_PATH", folder),
       .symbols = names_of(claimed),
       .files = {first.user->path, first.taken->path, first.twin},
       .subject = name,
       .blame = first.user->item.span,
       .candidates = [&replay, name, folder] {
         return run_path_fixes(
             replay, name, folder.substr(is_inside(folder, replay.sysroot()) ? replay.sysroot().size() : 0));
       }});
}

bool explain_by_twins(Replay& replay, std::size_t index, const Strings& unresolved, Findings& findings) {
  const LoadedObject& user = replay.load()->objects[index];
  for (const std::string& name : user.binary->dynamic.needed) {
    const bool twins = std::any_of(kTwins.begin(), kTwins.end(), [&](const auto& pair) {
      return matches_any(pair.first, user.name) && matches_any(pair.second, name);
    });
    const LoadedObject* loaded = twins || !unresolved.empty() ? replay.load()->named(name) : nullptr;
    if (loaded == nullptr || index == 0) continue;
    const std::string beside = join_path(folder_of(user.file->real_path), name);
    const File& twin = replay.loader().files().open(beside);
    if (!twin.is_shared_library() || &twin == loaded->file || twin.bytes.size() == loaded->file->bytes.size())
      continue;
    const bool breaks = !unresolved.empty() && twin.defines(unresolved[0]);
    if (!breaks && !twins) continue;
    Finding finding{.rule = &kVersionSkew,
                    .severity = breaks ? Severity::Error : Severity::Warning,
                    .stage = Stage::Load,
                    .message = sformat("{} gets {} from another install: {}", user.path, name, loaded->path),
                    .span = replay.origin_of(index),
                    .symbols = breaks ? unresolved : Strings(),
                    .files = {user.path, loaded->path},
                    .subject = name};
    offer_better_copy(replay, *loaded, beside, finding);
    findings.push_back(std::move(finding));
    if (breaks) return true;
  }
  return false;
}

void check_cuda_headers(Replay& replay, Findings& findings) {
  if (replay.load() == nullptr) return;
  const LoadResult& load = *replay.load();
  Build& build = replay.build();
  long headers = build.gpu_compile() && build.cuda() != nullptr ? leading_number(build.cuda()->release) : 0;
  for (const Argument* flag : build.compiles().empty() ? std::vector<const Argument*>()
                                                       : build.compiles()[0].command.matching("-I/*")) {
    if (headers == 0)
      headers = leading_number(cuda_release_in(replay.machine().files(), flag->text.substr(2)));
  }
  const LoadedObject* runtime = find_first(
      load.objects, [](const LoadedObject& object) { return object.name.starts_with("libcudart.so."); });
  if (headers == 0 || runtime == nullptr ||
      leading_number(runtime->name.substr(runtime->name.find(".so.") + 4)) == headers) {
    return;
  }
  findings.push_back(
      {.rule = &kVersionSkew,
       .stage = Stage::Run,
       .message = sformat("the headers are CUDA {}'s, but the runtime is {}", headers, runtime->path),
       .span = replay.origin_of_library(runtime->name),
       .advice = "take -I and -L from one toolkit",
       .files = {runtime->path},
       .subject = "CUDA headers"});
}

void check_nvcc_host_compiler(Replay& replay, Findings& findings) {
  const std::optional<Command> nvcc = replay.build().gpu_compile();
  const CudaToolkit* toolkit = nvcc ? replay.build().cuda() : nullptr;
  if (toolkit == nullptr || toolkit->newest_gcc == 0 || nvcc->has("-*allow-unsupported-compiler")) return;
  const std::vector<const Argument*> flags = nvcc->matching(kHostCompilerFlags);
  if (flags.empty()) return;
  const Argument& flag = *flags.back();
  Command host = Command::context(nvcc->folder, nvcc->environment);
  host.tool.text = flag.text.substr(flag.text.find('=') + 1);
  const long release =
      leading_number(replay.machine().preprocess({{host, "<stddef.h>"}})[0]->macro("__GNUC__"));
  if (release <= toolkit->newest_gcc) return;

  Fixes fixes;
  for (long older = toolkit->newest_gcc; older > 0; --older) {
    const Strings words{"-ccbin", sformat("g++-{}", older)};
    if (!find_program(words[1], host.environment)) continue;
    fixes.push_back({.summary = sformat("compile the CUDA sources with `{}`", join(words)),
                     .edits = {flag.span ? replay.editor().replace(flag.span, words)
                                         : replay.editor().add(Setting::GpuFlags, words)}});
  }
  findings.push_back(
      {.rule = &kVersionSkew,
       .stage = Stage::Compile,
       .message = sformat("the nvcc of CUDA {} accepts GCC up to {}, but {} is GCC {}", toolkit->release,
                          toolkit->newest_gcc, host.tool.text, release),
       .span = flag.span,
       .advice = "give nvcc an older g++ with -ccbin, or name a newer toolkit with `--cuda DIR`",
       .subject = "nvcc's host compiler",
       .candidates = offer(fixes)});
}

/// A fork's makefile may name /usr/local/cuda itself, whatever the Make.<arch> says.
void check_foreign_toolkit(Replay& replay, Findings& findings) {
  const MakeReplay* make = replay.build().make();
  if (make == nullptr) return;
  Root& root = replay.machine().root();
  for (const MakeStep& step : make->steps) {
    for (const Argument* flag : step.command.matching("-[IL]/*")) {
      const bool headers = flag->text[1] == 'I';
      const std::string folder = flag->text.substr(2);
      if (flag->span || !root.exists(folder + (headers ? "/cuda_runtime_api.h" : "/libcudart.so"))) continue;
      const CudaToolkit* toolkit = replay.build().cuda();
      if (toolkit == nullptr) return;
      const std::string& right = headers ? toolkit->include : toolkit->lib;
      if (root.resolve(folder).path == root.resolve(right).path) continue;
      const std::string text = replay.editor().spell({flag->text.substr(0, 2) + right});
      findings.push_back(
          {.rule = &kVersionSkew,
           .stage = Stage::Compile,
           .message = sformat("{} takes CUDA from {}, but the toolkit is in {}", step.makefile, folder,
                              toolkit->home),
           .advice = sformat("name {} there", toolkit->home),
           .files = {step.makefile},
           .subject = headers ? "shim toolkit" : "shim runtime",
           .candidates = offer({{.summary = sformat("write `{}` there", text),
                                 .source_edits = replace_in(replay, step.makefile, flag->text, text)}})});
      return;
    }
  }
}

}  // namespace rules
