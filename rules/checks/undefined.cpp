#include "rules/checks/undefined.h"

#include "linkcheck/shell/shell.h"
#include "rules/stack/choice.h"

namespace rules {
namespace {

constexpr std::array kTexts{
    RuleText{"missing-device-link", "Relocatable device code was never device-linked.",
             "An object compiled with -rdc or -dc refers to `__cudaRegisterLinkedBinary_*`, which only "
             "nvcc's device-link step defines. A host compiler skips that step.",
             "Link with nvcc, or run `nvcc -dlink` on the objects and add its output and -lcudadevrt.",
             "Adding more CUDA libraries: none defines that symbol."}};

/// A symbol that an unusable input would probably have supplied is only a symptom.
bool is_symptom(const LinkResult& link, const UndefinedSymbol& symbol) {
  const SymbolOwner owner = owner_of_symbol(symbol.name);
  return std::any_of(link.problems.begin(), link.problems.end(), [&](const InputProblem& problem) {
    const Family* family = family_of_item(problem.item);
    if (family == nullptr || !owner.known()) return true;
    return family == owner.family ||
           (owner.role != Role::Other &&
            (family->role == owner.role || (family->role == Role::GpuBlas && owner.role == Role::Blas)));
  });
}

/// A driver that cannot be asked may well add its own runtimes, and a missing mpi.h means a missing MPI.
bool may_come_with_driver(Replay& replay, const UndefinedSymbol& symbol) {
  const SymbolOwner owner = owner_of_symbol(symbol.name);
  if (owner.role == Role::Mpi && replay.hpl() != nullptr && replay.hpl()->probe().missing_header == "mpi.h")
    return true;
  const bool runtime =
      owner.role == Role::Mpi || owner.role == Role::OpenMp ||
      (owner.family != nullptr && matches_any("cudart gfortran ifcore nvf stdc++ m", owner.family->id));
  return runtime && !replay.driver()->literal_reason.empty();
}

/// A library whose own dependency is not found has every symbol of that undefined. The load rules name that
/// cause.
bool waits_for_dependency(Replay& replay, const UndefinedSymbol& symbol) {
  const LinkResult& link = *replay.link();
  if (symbol.user == kNobody || replay.load() == nullptr) return false;
  return std::any_of(link.missing_dependencies.begin(), link.missing_dependencies.end(),
                     [&](const MissingDependency& dependency) {
                       return dependency.needed_by == link.contributors[symbol.user].input &&
                              !belongs_to_driver(dependency.name) &&
                              find_first(replay.load()->missing, [&](const LibrarySearch& search) {
                                const LinkInput& user = link.inputs[dependency.needed_by];
                                return search.name == dependency.name || search.name == user.needed_name();
                              }) != nullptr;
                     });
}

void explain_by_device_link(Replay& replay, Unexplained& symbols, Findings& findings) {
  const Unexplained claimed = claim(symbols, [](const UndefinedSymbol& symbol) {
    return symbol.name.starts_with("__cudaRegisterLinkedBinary");
  });
  if (claimed.empty()) return;
  const LinkInput& user = replay.link()->input_of(claimed[0].user);
  findings.push_back(
      {.rule = "missing-device-link",
       .message = sformat("{} holds relocatable device code, which nothing device-links",
                          user_name(replay, claimed[0])),
       .span = user.item.span,
       .advice = sformat("link with nvcc; or run `nvcc -dlink {} -o dlink.o` and add `dlink.o -lcudadevrt`",
                         shell_quote(user.path)),
       .symbols = names_of(claimed),
       .files = {user.path}});
}

/// ld takes an empty file for an empty linker script, and says nothing of it.
void explain_by_empty_file(Replay& replay, Unexplained& symbols, Findings& findings) {
  const LinkInput* empty = find_first(replay.link()->inputs, [](const LinkInput& input) {
    return input.file->kind == File::Kind::Empty && input.item.span;
  });
  if (empty == nullptr || symbols.empty()) return;
  findings.push_back({.rule = "damaged-file",
                      .message = sformat("{} is empty, so it defines nothing", empty->path),
                      .span = empty->item.span,
                      .advice = "reinstall or rebuild it",
                      .symbols = names_of(std::exchange(symbols, {})),
                      .files = {empty->path},
                      .blame = empty->item.span});
}

void check(Replay& replay, Findings& findings) {
  if (replay.link() == nullptr) return;
  Unexplained symbols = replay.link()->undefined;
  claim(symbols, [&](const UndefinedSymbol& symbol) { return waits_for_dependency(replay, symbol); });
  explain_by_device_link(replay, symbols, findings);
  explain_by_link_order(replay, symbols, findings);
  explain_by_other_install(replay, symbols, findings);
  claim(symbols, [&](const UndefinedSymbol& symbol) {
    return is_symptom(*replay.link(), symbol) || may_come_with_driver(replay, symbol);
  });
  explain_by_empty_file(replay, symbols, findings);
  explain_by_spelling(replay, symbols, findings);
  explain_by_missing_object(replay, symbols, findings);
  explain_by_missing_library(replay, symbols, findings);
}

}  // namespace

Strings names_of(const Unexplained& symbols) {
  Strings names;
  for (const UndefinedSymbol& symbol : symbols) names.push_back(symbol.name);
  return names;
}

std::string user_name(Replay& replay, const UndefinedSymbol& symbol) {
  const LinkResult& link = *replay.link();
  if (symbol.user == kNobody || replay.hpl() == nullptr) return link.name_of(symbol.user);
  const File& file = *link.input_of(symbol.user).file;
  const bool own = (file.planned && !file.is_shared_library()) ||
                   matches_any("libhpl.a HPL_*.o", base_name(file.real_path));
  return !own ? link.name_of(symbol.user) : replay.tree() != nullptr ? "HPL" : "the solver";
}

Span library_that_needs(const LinkResult& link, const UndefinedSymbol& symbol) {
  if (symbol.user == kNobody) return {};
  const LinkInput& input = link.input_of(symbol.user);
  return input.file->archive || input.file->is_shared_library() ? input.item.span : Span();
}

extern const RuleFamily kUndefined{check, kTexts};

}  // namespace rules
