#include "tool/builder/stack.h"

#include <filesystem>

#include "linkcheck/knowledge/libraries.h"
#include "linkcheck/replay/blas_in_use.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"

namespace tool {
namespace {

using namespace rules;

/// How a user chooses what fills a role: with an option, or with variables of the Make.<arch>.
struct Choice {
  const char* role;
  const char* option;
  std::string Options::* value;
  const char* variables;
};
constexpr std::array kChoices{Choice{"compiler", "--cc", &Options::cc, "CC CXX"},
                              Choice{"MPI", "--mpi", &Options::mpi, "CC CXX LINKER MPinc MPlib"},
                              Choice{"BLAS", "--blas", &Options::blas, "LAlib"},
                              Choice{"CUDA", "--cuda", &Options::cuda, "NVCC LAlib"}};

/// Calls `keep` with each option that bears on the stack, and returns the options without those it refused.
Options filter_options(Options options, const std::function<bool(const std::string&)>& keep) {
  const auto filter = [&](std::string_view name, std::string& value) {
    if (!value.empty() && !keep(sformat("{}={}", name, value))) value.clear();
  };
  for (const Choice& choice : kChoices) filter(choice.option, options.*choice.value);
  filter("--sysroot", options.sysroot);
  filter("--tree", options.tree);
  options.bundled_solver = options.bundled_solver && keep("--solver=bundled");
  std::erase_if(options.search, [&](const std::string& folder) { return !keep("--search=" + folder); });
  std::erase_if(options.overrides, [&](const std::string& assignment) { return !keep(assignment); });
  return options;
}

std::string describe_library(Replay& replay, const File& file) {
  const Family* family = family_of_file(file, file.real_path);
  const std::string sysroot = replay.sysroot();
  const std::string folder = folder_of(file.real_path);
  return sformat("{} in {}", family != nullptr ? std::string(family->name) : base_name(file.real_path),
                 is_inside(folder, sysroot) ? folder.substr(sysroot.size()) : folder);
}

/// The copy that will be loaded of the library that is linked for a symbol, or else that library itself.
/// LD_PRELOAD does not count, since it changes a run and not the build.
const File* library_behind(Replay& replay, const std::string& symbol) {
  const LinkInput* linked = replay.link()->provider_of(symbol);
  if (linked == nullptr || linked->file->planned) return nullptr;
  const LoadedObject* loaded = linked->file->is_shared_library() && replay.load() != nullptr
                                   ? replay.load()->named(linked->needed_name())
                                   : nullptr;
  return loaded != nullptr && loaded->file != nullptr ? loaded->file : linked->file;
}

bool uses_cuda(Replay& replay) {
  return std::ranges::any_of(replay.link()->inputs, [](const LinkInput& input) {
    return matches_any("libcudart* libcublas*", base_name(input.path));
  });
}

/// For each role, what fills it and all that the user said about it.
std::map<std::string, Strings> choices_of(Replay& replay) {
  Stack stack = stack_of(replay);
  std::map<std::string, Strings> choices;
  for (const Choice& choice : kChoices) {
    Strings& said = choices[choice.role] = {stack[choice.role], replay.options().*choice.value};
    for (const std::string& variable : split_blanks(choice.variables))
      said.push_back(replay.editor().value_of(variable));
  }
  return choices;
}

/// Evaluates an earlier request in today's environment. An option that was given then and is now left out is
/// left out here too, because forgetting `--blas mkl` is no way of asking for another BLAS.
std::map<std::string, Strings> choices_of(const BuildRequest& request, const Replay& today) {
  Machine machine(filter_options(
      today.options(), [&](const std::string& option) { return contains(request.options, option); }));
  Subject subject{.kind = Subject::Kind::MakeArch, .path = today.subject().path};
  for (SourceFile file : request.files) {
    if (subject.sources.files().empty()) file.path = subject.path;  // The folder may have been moved.
    subject.sources.add(std::move(file));
  }
  try {
    return choices_of(*mend(machine, subject, {}).replay);
  } catch (const Error&) {
    return {};  // Today's request can be evaluated and that one cannot, so the user has changed it.
  }
}

}  // namespace

BuildRequest request_of(const Mended& mended) {
  BuildRequest request{.files = mended.original.files()};
  filter_options(mended.replay->options(), [&](const std::string& option) {
    request.options.push_back(option);
    return true;
  });
  return request;
}

Stack stack_of(Replay& replay) {
  Stack stack;
  const Command& compiler = replay.build().probe()->driver.command;
  if (const auto path = find_program(compiler.tool.text, compiler.environment, compiler.folder))
    stack["compiler"] = std::filesystem::canonical(*path);
  if (replay.link() == nullptr) return stack;
  if (const File* mpi = library_behind(replay, "MPI_Finalize")) stack["MPI"] = describe_library(replay, *mpi);
  for (const std::string& symbol : blas_calls(replay)) {
    if (const File* blas = library_behind(replay, symbol); blas != nullptr && !is_gpu_shim(*blas))
      stack.try_emplace("BLAS", describe_library(replay, *blas));
  }
  if (const CudaToolkit* toolkit = uses_cuda(replay) ? replay.build().cuda() : nullptr)
    stack["CUDA"] =
        sformat("{} in {}", toolkit->release, std::filesystem::weakly_canonical(toolkit->home).string());
  return stack;
}

std::vector<StackChange> changes_since(const Stack& earlier_stack, const BuildRequest& earlier_request,
                                       const Mended& now) {
  std::vector<StackChange> changes;
  for (const auto& [role, after] : stack_of(*now.replay)) {
    const auto before = earlier_stack.find(role);
    if (before != earlier_stack.end() && before->second != after)
      changes.push_back({role, before->second, after});
  }
  if (changes.empty()) return changes;
  std::map<std::string, Strings> earlier = choices_of(earlier_request, *now.replay);
  std::map<std::string, Strings> present = choices_of(*now.replay);
  for (StackChange& change : changes) change.requested = earlier[change.role] != present[change.role];
  return changes;
}

}  // namespace tool
