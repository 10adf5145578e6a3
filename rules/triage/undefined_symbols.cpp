// An undefined symbol has one of several causes. Each rule in turn takes the symbols that it can explain out
// of the list, from the most specific cause to the most general.
#include "linkcheck/knowledge/removed_calls.h"
#include "rules/checks/checks.h"
#include "rules/triage/triage.h"

namespace rules {
namespace {

/// A symbol that an unusable input would probably have supplied is only a symptom.
bool is_symptom(const LinkResult& link, const UndefinedSymbol& symbol) {
  const SymbolOwner owner = owner_of_symbol(symbol.name);
  return std::any_of(link.problems.begin(), link.problems.end(), [&](const InputProblem& problem) {
    const Family* family = family_of_word(problem.item.spelling());
    if (family == nullptr || !owner.known()) return true;
    return family == owner.family ||
           (owner.role != Role::Other &&
            (family->role == owner.role || (family->role == Role::GpuBlas && owner.role == Role::Blas)));
  });
}

/// A driver that cannot be asked may well add its own runtimes, a missing mpi.h means a missing MPI, and a
/// source that was not compiled may define anything.
bool may_come_from_elsewhere(Replay& replay, const UndefinedSymbol& symbol) {
  const SymbolOwner owner = owner_of_symbol(symbol.name);
  if (owner.role == Role::Mpi && replay.build().probe() != nullptr &&
      replay.build().probe()->missing_header == "mpi.h")
    return true;
  if (!owner.known() && !replay.build().has_all_objects()) return true;
  const bool runtime =
      owner.role == Role::Mpi || owner.role == Role::OpenMp ||
      (owner.family != nullptr && matches_any("cudart gfortran ifcore nvf stdc++ m", owner.family->id));
  return runtime && !replay.driver()->literal_reason.empty();
}

/// C lets a source call a function that is not declared, so a removed one shows only now.
void explain_by_removed_calls(Replay& replay, Unexplained& symbols, Findings& findings) {
  const auto claim_removed = [&](const Family* family, const RemovedCall* (*look_up)(std::string_view)) {
    return names_of(claim(symbols, [&](const UndefinedSymbol& symbol) {
      if (look_up(symbol.name) == nullptr) return false;
      // The library is there, and only this function is not.
      return std::ranges::any_of(replay.link()->inputs, [&](const LinkInput& input) {
        return family_of_file(*input.file, input.path) == family;
      });
    }));
  };
  if (const Strings names = claim_removed(family_with_id("cudart"), removed_from_cuda); !names.empty())
    findings.push_back(removed_cuda_calls(replay, names));
  if (const Strings names = claim_removed(family_with_id("openmpi"), removed_from_mpi); !names.empty())
    findings.push_back(removed_mpi_calls(replay, names));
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

}  // namespace

void triage_undefined_symbols(Replay& replay, Findings& findings) {
  if (replay.link() == nullptr) return;
  Unexplained symbols = replay.link()->undefined;
  claim(symbols, [&](const UndefinedSymbol& symbol) { return waits_for_dependency(replay, symbol); });
  explain_by_device_link(replay, symbols, findings);
  explain_by_link_order(replay, symbols, findings);
  explain_by_other_install(replay, symbols, findings);
  claim(symbols, [&](const UndefinedSymbol& symbol) {
    return is_symptom(*replay.link(), symbol) || may_come_from_elsewhere(replay, symbol);
  });
  explain_by_own_archive(replay, symbols, findings);
  explain_by_removed_calls(replay, symbols, findings);
  explain_by_empty_file(replay, symbols, findings);
  explain_by_spelling(replay, symbols, findings);
  explain_by_missing_object(replay, symbols, findings);
  explain_by_missing_library(replay, symbols, findings);
}

}  // namespace rules
