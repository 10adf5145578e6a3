#include "linkcheck/knowledge/hpl.h"

namespace linkcheck {
namespace {

constexpr std::string_view kSolverImports =
#include "solver_imports.inc"
    ;

}  // namespace

Strings solver_imports(std::string_view group) {
  Strings names;
  for (const std::string& line : split(kSolverImports, '\n')) {
    const Strings words = split_blanks(line);
    if (words.size() == 2 && words[0] == group) names.push_back(words[1]);
  }
  return names;
}

std::string spell_blas_routine(const std::string& routine, const Preprocessed& source) {
  for (const char* prefix : {"F77", "HPL_"}) {
    std::string name = source.macro(prefix + routine);
    if (!name.empty() && std::all_of(name.begin(), name.end(), is_identifier_char)) return name;
  }
  if (source.defines("HPL_CALL_CBLAS")) return "cblas_" + routine;
  if (source.defines("NoChange")) return routine;
  return source.defines("UpCase") ? to_upper(routine) : routine + "_";
}

const Family* mpi_family_of(const Preprocessed& source) {
  return mpi_family_by_macros([&](const std::string& macro) { return source.defines(macro); });
}

std::string usual_value_of(std::string_view variable) {
  const UsualSetting* found =
      find_first(kUsualSettings, [&](const UsualSetting& setting) { return setting.variable == variable; });
  return found != nullptr ? std::string(found->value) : "";
}

std::string define_for_spelling(std::string_view symbol) {
  const std::string routine = blas_routine_of(symbol);
  if (symbol == routine + "_") return "-DAdd_";
  if (symbol == routine) return "-DNoChange";
  if (symbol == to_upper(routine)) return "-DUpCase";
  return symbol == "cblas_" + routine ? "-DHPL_CALL_CBLAS" : "";
}

}  // namespace linkcheck
