#include "linkcheck/knowledge/hpl.h"
#include "linkcheck/replay/blas_in_use.h"
#include "rules/checks/checks.h"
#include "rules/fixes/compile_fixes.h"
#include "rules/fixes/shared_fixes.h"
#include "rules/fixes/stack_choice.h"

namespace rules {

const Rule kSymbolMangling{
    "symbol-mangling", "A library on the line has the routine, but spells it otherwise.",
    "Fortran compilers differ in case and underscores, CBLAS adds `cblas_`, 64-bit builds add "
    "`64_`, and C++ encodes the parameters unless told `extern \"C\"`.",
    "In a Make.<arch>, the define that matches the library: -DAdd_, -DNoChange, -DUpCase or "
    "-DHPL_CALL_CBLAS. Elsewhere, correct the declaration.",
    "Switching between -DAdd_ and -DAdd__: for HPL both give `dgemm_`."};

namespace {

struct NearMiss {
  const LinkInput* input = nullptr;
  std::string spelling;
};

/// The C++ symbol of a global function with this plain name.
std::string cxx_spelling_in(const File& file, const std::string& name) {
  const std::string prefix = sformat("_Z{}{}", name.size(), name);
  std::vector<std::string_view> names = file.archive  ? file.archive->index()
                                        : file.binary ? file.binary->export_names()
                                                      : std::vector<std::string_view>();
  for (const Symbol& symbol : file.binary ? file.binary->symbols() : std::vector<Symbol>()) {
    if (symbol.state != SymbolState::Undefined) names.push_back(symbol.name);
  }
  const std::string_view* found =
      find_first(names, [&](std::string_view candidate) { return candidate.starts_with(prefix); });
  return found != nullptr ? std::string(*found) : "";
}

NearMiss find_near_miss(const LinkResult& link, const std::string& symbol, bool thorough) {
  const std::string plain = demangle(symbol);
  const std::string name = plain.substr(0, plain.find('('));
  Strings spellings = other_spellings(name);
  if (name != symbol) spellings.insert(spellings.begin(), name);
  for (const LinkInput& input : link.inputs) {
    if (!input.item.span || input.indirect) continue;  // The C library has near misses of everything.
    const std::string* spelling =
        find_first(spellings, [&](const std::string& candidate) { return input.file->defines(candidate); });
    if (spelling != nullptr) return {&input, *spelling};
    if (std::string cxx = thorough && name == symbol ? cxx_spelling_in(*input.file, name) : ""; !cxx.empty())
      return {&input, std::move(cxx)};
  }
  return {};
}

Fixes fixes_for_blas(Replay& replay, const Strings& symbols, const NearMiss& miss) {
  Fixes fixes = respell_blas_calls(replay, miss.spelling);
  if (miss.spelling.contains("64")) append(fixes, blas_replacements(replay, symbols));
  return fixes;
}

}  // namespace

void explain_by_spelling(Replay& replay, Unexplained& symbols, Findings& findings) {
  constexpr std::size_t kMostForFullScans = 100;
  const LinkResult& link = *replay.link();
  const bool thorough = symbols.size() <= kMostForFullScans;
  const auto is_blas = [](const UndefinedSymbol& symbol) { return !blas_routine_of(symbol.name).empty(); };
  // A GPU shim has a near miss for two BLAS routines, but respelling would not supply the others.
  const bool all_blas_near = std::all_of(symbols.begin(), symbols.end(), [&](const UndefinedSymbol& symbol) {
    return !is_blas(symbol) || find_near_miss(link, symbol.name, false).input != nullptr;
  });
  for (const bool blas : {true, false}) {
    const Unexplained claimed = claim(symbols, [&](const UndefinedSymbol& symbol) {
      return is_blas(symbol) == blas && (!blas || all_blas_near) && symbol.indirect_definer == kNobody &&
             find_near_miss(link, symbol.name, thorough).input != nullptr;
    });
    if (claimed.empty()) continue;
    const NearMiss miss = find_near_miss(link, claimed[0].name, thorough);
    const bool cxx = claimed[0].name.starts_with("_Z") || miss.spelling.starts_with("_Z");
    Finding finding{
        .rule = &kSymbolMangling,
        .message = sformat("{} calls `{}`, but {} spells it `{}`", user_name(replay, claimed[0]),
                           demangle(claimed[0].name), base_name(miss.input->path), demangle(miss.spelling)),
        .span = miss.input->item.span,
        .advice =
            cxx ? "declare it `extern \"C\"` on the C++ side" : sformat("call it as `{}`", miss.spelling),
        .symbols = names_of(claimed),
        .symbols_in_message = 1,
        .files = {miss.input->path},
        .subject = blas ? "BLAS" : ""};
    if (const std::vector<const Argument*> defines = replay.arguments(kSpellingDefines);
        blas && !defines.empty()) {
      finding.span = defines.back()->span;
    }
    if (cxx) finding.candidates = [&replay] { return use_c_compiler(replay); };
    if (blas && !cxx) {
      finding.candidates = [&replay, names = finding.symbols, miss] {
        return fixes_for_blas(replay, names, miss);
      };
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace rules
