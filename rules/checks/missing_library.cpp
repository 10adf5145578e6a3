#include <map>
#include "linkcheck/replay/blas_in_use.h"
#include "rules/checks/checks.h"
#include "rules/fixes/compile_fixes.h"
#include "rules/fixes/install_advice.h"
#include "rules/fixes/shared_fixes.h"
#include "rules/fixes/stack_choice.h"

namespace rules {

const Rule kMissingLibrary{
    "missing-library",
    "Nothing on the link line defines these symbols.",
    "`-L` only names a folder to search. A GPU shim or NVBLAS defines `dgemm_` and a few others, "
    "but HPL calls nine BLAS routines. A static library does not bring "
    "the libraries that it needs, and a C compiler links neither the Fortran nor the C++ runtime.",
    "Add the library that defines them, after its users. A host BLAS goes after a GPU shim.",
    "Editing the shim's dlopen name, which cures a later fault; or adding -lcblas or -lblas at "
    "random, which can bring in a second BLAS.",
    Rule::Symbols::Undefined};

namespace {

/// Looking for a symbol of no known family may open every library there is.
constexpr int kMostOpenSearches = 32;

struct Group {
  SymbolOwner owner;
  Unexplained symbols;
  std::vector<Provider> providers;
};

/// The symbols of one cause, taken from the front of the list.
Group next_group(Replay& replay, Unexplained& symbols, int& searches_left) {
  const UndefinedSymbol first = symbols.front();
  Group group{owner_of_symbol(first.name)};
  const LinkResult& link = *replay.link();
  if (first.indirect_definer != kNobody) {
    group.symbols = claim(symbols, [&](const UndefinedSymbol& symbol) {
      return symbol.indirect_definer == first.indirect_definer;
    });
    const std::string name = link.input_of(first.indirect_definer).needed_name();
    for (const std::string& spelling : {std::string(between(name, "lib", ".so")), ":" + name}) {
      for (const InstalledLibrary& copy : replay.providers().named(spelling)) {
        if (replay.providers().defines(*copy.file, first.name)) group.providers.push_back({nullptr, {copy}});
      }
    }
  } else if (group.owner.known()) {
    group.symbols = claim(symbols, [&](const UndefinedSymbol& symbol) {
      return symbol.indirect_definer == kNobody && owner_of_symbol(symbol.name) == group.owner;
    });
    if (group.owner.role != Role::Mpi)
      group.providers = providers_for(replay, group.owner, names_of(group.symbols));
  } else {
    const auto search = [&](const UndefinedSymbol& symbol) {
      const bool worth_it = !symbol.hidden_in_output && symbol.name != "main" && searches_left-- > 0;
      return worth_it ? replay.providers().of_any_name(symbol.name) : std::vector<Provider>();
    };
    group.providers = search(first);
    const File* file = group.providers.empty() ? nullptr : group.providers[0].libraries[0].file;
    // Those of one library, or all that no library has.
    group.symbols = claim(symbols, [&](const UndefinedSymbol& symbol) {
      if (symbol.name == first.name) return true;
      if (file != nullptr) return replay.providers().defines(*file, symbol.name);
      return symbol.indirect_definer == kNobody && !owner_of_symbol(symbol.name).known() &&
             search(symbol).empty();
    });
  }
  return group;
}

/// For a Make.<arch> whose defines ask for a spelling that no installed BLAS has.
Fixes with_usual_spelling(Replay& replay, const Group& group) {
  Strings symbols;
  for (const UndefinedSymbol& symbol : group.symbols) symbols.push_back(blas_routine_of(symbol.name) + "_");
  const Fixes respellings = respell_blas_calls(replay, symbols[0]);
  if (respellings.empty()) return {};
  const Fix& respelling = respellings[0];
  Fixes fixes = blas_replacements(replay, symbols);
  for (Fix& fix : fixes) {
    fix.summary = sformat("{}, and {}", respelling.summary, fix.summary);
    append(fix.edits, respelling.edits);
  }
  return fixes;
}

/// Some flags make the compiler call a runtime of its own, which the same flag brings into the link.
Fixes repeat_compile_flags(Replay& replay, const Group& group) {
  Strings flags;
  for (const Argument* flag :
       replay.arguments("-fsanitize=* --coverage -fprofile-arcs -fprofile-generate* -fopenmp* -qopenmp")) {
    if (!replay.command()->has(flag->text)) add_once(flags, flag->text);
  }
  if (flags.empty() && group.owner.role == Role::OpenMp && !replay.build().compiles().empty())
    flags = {"-fopenmp"};
  if (flags.empty()) return {};
  return {{.summary = sformat("link with `{}`", join(flags)),
           .edits = {replay.editor().add(Setting::LinkFlags, flags)}}};
}

Fixes fixes_for(Replay& replay, const Group& group) {
  if (group.owner.role == Role::Mpi) return mpi_replacements(replay);
  const Editor& editor = replay.editor();
  const LinkResult& link = *replay.link();
  const Span user = library_that_needs(link, group.symbols.back());
  const bool blas_is_linked = std::any_of(link.inputs.begin(), link.inputs.end(), [](const LinkInput& input) {
    const Family* family = input.item.span ? family_of_name(base_name(input.path)) : nullptr;
    return family != nullptr && family->role == Role::Blas;
  });
  Fixes fixes =
      group.owner.known() && group.owner.role != Role::OpenMp ? Fixes() : repeat_compile_flags(replay, group);
  if (group.symbols[0].name.starts_with("_Z")) append(fixes, use_c_compiler(replay));
  for (const Provider& provider : group.providers) {
    const std::string option = option_needed(replay, provider.family);
    if (group.owner.role == Role::Blas && blas_is_linked &&
        provider.family != chosen_family(replay, Role::Blas)) {
      continue;
    }
    const Strings words = link_words(replay, provider);
    const std::size_t count = group.symbols.size();
    fixes.push_back({.summary = sformat("append `{}`: {} defines {}", join(words), provider.path(),
                                        count == 1   ? "it"
                                        : count == 2 ? "both"
                                                     : sformat("all {}", count)),
                     .edits = {editor.add(Setting::BlasLibraries, words, user)},
                     .needs_option = option,
                     .brings_libraries = true});
  }
  // A second BLAS is never added; the first is replaced.
  if (group.owner.role == Role::Blas && blas_is_linked)
    append(fixes, blas_replacements(replay, blas_calls(replay)));
  if (!blas_routine_of(group.symbols[0].name).empty()) append(fixes, with_usual_spelling(replay, group));
  return fixes;
}

/// Points at a -L that holds the provider, which is the usual slip; else at the libraries or the user.
void point(Replay& replay, const Group& group, Finding& finding) {
  const LinkResult& link = *replay.link();
  const UndefinedSymbol& first = group.symbols.front();
  finding.span =
      replay.editor().span_of(group.owner.role == Role::Mpi ? Setting::MpiLibraries : Setting::BlasLibraries);
  if (!finding.span && first.user != kNobody) finding.span = link.input_of(first.user).item.span;
  for (const Word& folder : group.providers.empty() ? Words() : link.line.library_folders) {
    const std::string real = replay.files().root().resolve(join_path(link.folder, folder.text)).path;
    const bool unused = std::none_of(link.inputs.begin(), link.inputs.end(), [&](const LinkInput& input) {
      return input.item.span && folder_of(input.path) == folder.text;
    });
    if (!folder.span || !unused ||
        real != replay.files().root().resolve(folder_of(group.providers[0].path())).path) {
      continue;
    }
    finding.span = folder.span;
    finding.label = "searched, but no -l names a library in it";
  }
}

void add_blas_notes(Replay& replay, const Group& group, Finding& finding) {
  const LinkResult& link = *replay.link();
  std::map<std::string, Strings> supplied;
  for (const std::string& symbol : blas_calls(replay)) {
    if (const LinkInput* provider = link.provider_of(symbol))
      supplied[base_name(provider->path)].push_back(symbol);
  }
  for (const auto& [library, names] : supplied) {
    finding.notes.push_back(
        sformat("{} supplies only {}", library, join(names, names.size() == 2 ? " and " : ", ")));
  }
  Strings others;
  for (const Provider& provider : group.providers) {
    if (provider.family != group.providers[0].family) add_once(others, provider.family->name);
  }
  if (!others.empty()) finding.notes.push_back("also installed: " + join(others, ", "));
}

std::string advice_for(Replay& replay, const Group& group) {
  const UndefinedSymbol& first = group.symbols.front();
  if (first.hidden_in_output)
    return "the program defines it with hidden visibility; give it default visibility";
  if (first.name == "main") return "add the object that holds main, or link with -shared";
  if (!group.owner.known()) {
    return group.providers.empty() ? "no installed library defines it; name more folders with `--search DIR`"
                                   : "link " + group.providers[0].path();
  }
  const Family* family =
      group.owner.family != nullptr ? group.owner.family : chosen_family(replay, group.owner.role);
  // Of the common libraries, only MKL also has the Fortran routines without their underscore.
  if (group.owner.role == Role::Blas && family == nullptr && blas_routine_of(first.name) == first.name) {
    return sformat("this spelling is MKL's: {}; or call `{}_`, which any BLAS and LAPACK has",
                   how_to_install(replay, *family_with_id("mkl")), first.name);
  }
  const std::span<const Family> all = families();
  if (family == nullptr)
    family = find_first(all, [&](const Family& candidate) { return candidate.role == group.owner.role; });
  const std::vector<Provider> installed = replay.providers().of_family(*family, {});
  if (installed.empty()) return how_to_install(replay, *family);
  if (replay.providers().of_family(*family, {first.name}).empty())
    return sformat("the installed {} in {} lacks `{}`; it needs another build or release", family->name,
                   folder_of(installed[0].path()), first.name);
  return "link " + installed[0].path();
}

}  // namespace

void explain_by_own_archive(Replay& replay, Unexplained& symbols, Findings& findings) {
  const Editor& editor = replay.editor();
  if (symbols.empty() || replay.build().make() == nullptr) return;
  const File& archive = replay.files().open(join_path(replay.command()->folder, editor.value_of("HPLlib")));
  const Unexplained claimed =
      claim(symbols, [&](const UndefinedSymbol& symbol) { return archive.defines(symbol.name); });
  if (claimed.empty()) return;
  const Span libraries = editor.value_span("HPL_LIBS");
  const bool is_empty = libraries.begin == libraries.end;
  findings.push_back(
      {.rule = &kMissingLibrary,
       .message = "HPL's own library is not on the link line",
       .span = libraries,
       .symbols = names_of(claimed),
       .files = {archive.real_path},
       .subject = "HPLlib",
       .candidates =
           offer({{.summary = is_empty ? "set HPL_LIBS = $(HPLlib) $(LAlib) $(MPlib)"
                                       : "start HPL_LIBS with `$(HPLlib)`",
                   .edits = is_empty ? editor.set_variable("HPL_LIBS", "$(HPLlib) $(LAlib) $(MPlib)")
                                     : std::vector{editor.insert_before(libraries, "$(HPLlib)")}}})});
}

void explain_by_missing_library(Replay& replay, Unexplained& symbols, Findings& findings) {
  for (int searches_left = kMostOpenSearches; !symbols.empty();) {
    const Group group = next_group(replay, symbols, searches_left);
    const UndefinedSymbol& first = group.symbols.front();
    const std::size_t count = group.symbols.size();
    const std::string what = group.owner.family != nullptr
                                 ? sformat("{} of {}", counted(count, "symbol"), group.owner.name())
                             : group.owner.known() ? counted(count, group.owner.name() + " routine")
                                                   : counted(count, "symbol");
    Finding finding{.rule = &kMissingLibrary,
                    .message = sformat("nothing on the link line defines {} that {} {}", what,
                                       user_name(replay, first), group.owner.known() ? "calls" : "needs"),
                    .advice = advice_for(replay, group),
                    .symbols = names_of(group.symbols),
                    .subject = group.owner.known() ? group.owner.name() : first.name,
                    .blame = library_that_needs(*replay.link(), first),
                    .candidates = [&replay, group] { return fixes_for(replay, group); }};
    if (!group.providers.empty()) finding.files = {group.providers[0].path()};
    if (first.indirect_definer != kNobody) {
      finding.notes.push_back(
          sformat("{} is only another library's dependency, which ld does not link against",
                  replay.link()->name_of(first.indirect_definer)));
    }
    point(replay, group, finding);
    if (group.owner.role == Role::Blas) add_blas_notes(replay, group, finding);
    findings.push_back(std::move(finding));
  }
}

}  // namespace rules
