#include "rules/log/undefined_symbols.h"

#include <climits>
#include <map>
#include <optional>
#include <unordered_set>

#include "linkcheck/knowledge/removed_calls.h"
#include "linkcheck/log/logged_link.h"
#include "linkcheck/support/path.h"
#include "rules/log/message_findings.h"

namespace rules {
namespace {

using Kind = Message::Kind;

constexpr int kWordsToUser = 16;

/// What a symbol's name, or a message beside it, says of why it is undefined.
struct Clue {
  enum class Why {
    Library,
    LostDependency,
    IndirectLibrary,
    NewerVersion,
    CppLinkage,
    DeviceLink,
    RemovedMpi,
    FortranModule,
    Main,
    OwnSibling,
    OtherRelease,
    NeededByLibrary,
  };

  Why cause = Why::Library;
  std::string detail;  ///< The library, module or version in question.

  auto operator<=>(const Clue&) const = default;
};
using Why = Clue::Why;

struct Group {
  Clue clue;
  SymbolOwner owner;
  LogRange range;
  std::string user;
  Strings symbols;
};

/// Linkers print C++ names demangled.
SymbolOwner owner_of(const std::string& symbol) {
  const std::string name = replace_all(symbol.substr(0, symbol.find_first_of("(<")), " ", "_");
  if (name.starts_with("MPI::")) return {Role::Mpi};
  const bool runtime = matches_any("std::* *_for_std::* *__cxxabiv1* operator_new* operator_delete*", name);
  return runtime ? SymbolOwner{Role::Other, family_with_id("stdc++")} : owner_of_symbol(symbol);
}

/// One @ is followed by the version that is wanted. Two mark a definition, which the linker has then found.
std::string version_wanted(const std::string& spelling) {
  return spelling.contains('@') && !spelling.contains("@@") ? spelling.substr(spelling.find('@') + 1) : "";
}

Clue clue_in(const std::string& symbol, const std::string& version) {
  const std::size_t parenthesis = symbol.find('(');
  if (matches_any("GLIBC* CXXABI* GFORTRAN* GCC_*", version) ||
      matches_any("std::filesystem::* std::__throw_bad_array_new_length* __isoc23_*", symbol)) {
    return {Why::NewerVersion, {}};
  }
  if (!version.empty()) return {Why::OtherRelease, version};
  if (parenthesis != std::string::npos && !symbol.substr(0, parenthesis).contains("::") &&
      owner_of_symbol(symbol.substr(0, parenthesis)).known()) {
    return {Why::CppLinkage, {}};
  }
  if (matches_any("__cudaRegisterLinkedBinary* __fatbinwrap_*", symbol)) return {Why::DeviceLink, {}};
  if (removed_from_mpi(symbol) != nullptr) return {Why::RemovedMpi, {}};
  if (symbol == "main" || symbol == "MAIN__" || symbol == "MAIN_") return {Why::Main, {}};
  if (matches_any("__?*_MOD_* ?*_mp_*_ cublas_ cublas_v2_ cudafor_ cusolverdn_ cusparse_ magma_", symbol)) {
    return {Why::FortranModule, fortran_module_of(symbol)};
  }
  return {Why::Library, owner_of(symbol).name()};
}

/// libx.a for either word of "libx.a(y.o)"; empty if the word names no input of a link.
std::string input_named_by(const LogText& log, LogRange word) {
  const LogRange previous = log.before(word);
  const bool is_member =
      log.text_of({previous.end, word.begin}) == "(" && log.text_of(previous).ends_with(".a");
  const std::string_view path = log.text_of(is_member ? previous : word);
  return std::string(path.size() < PATH_MAX && (path.ends_with(".o") || names_library(path)) ? path : "");
}

/// lld names the user after the symbol. The others name it before, and GNU ld only when it changes.
std::string user_near(const LogText& log, const Sighting& sighting, std::size_t floor) {
  const std::size_t symbol_end = sighting.captures[0].begin + log.symbol_at(sighting.captures[0]).size();
  const bool follows = log.text_of(log.after({symbol_end, symbol_end})) == "referenced";
  std::string user;
  LogRange word = sighting.range;
  for (int count = 0; count < kWordsToUser; ++count) {
    word = follows ? log.after(word) : log.before(word);
    if (word.begin < floor || (follows && log.text_of(word) == "undefined")) break;
    const std::string input = log.text_of(word).contains('.') ? input_named_by(log, word) : "";
    if (!input.empty() && !follows) return input;
    if (!input.empty() && (user.empty() || log.text_of(log.before(word)) == "archive")) user = input;
  }
  return user;
}

/// Whether a shared library lacks a symbol of the package that it belongs to.
bool is_sibling_symbol(const std::string& user, const std::string& owner_name) {
  const Family* family = user.contains(".so") ? family_of_name(base_name(user)) : nullptr;
  return family != nullptr && family->name == owner_name;
}

/// Whether a known library lacks what no other would supply: an unknown symbol, or for an MPI, one of MPI's.
bool is_own_need(const std::string& user, const SymbolOwner& owner) {
  const Family* family = names_library(user) ? family_of_name(base_name(user)) : nullptr;
  return family != nullptr && (!owner.known() || (owner.role == Role::Mpi && family->role == Role::Mpi));
}

std::vector<Group> group_symbols(const LogText& log, const std::vector<Sighting>& sightings) {
  std::vector<Group> groups;
  std::map<Clue, std::size_t> positions;
  std::map<std::string, std::string> lost_dependencies;
  std::unordered_set<std::string_view> seen;
  std::string user;
  bool input_lost = false;
  for (std::size_t i = 0; i < sightings.size(); ++i) {
    const Sighting& sighting = sightings[i];
    if (sighting.message->kind == Kind::DependencyNotFound) {
      lost_dependencies.emplace(log.text_of(sighting.captures[1]), log.text_of(sighting.captures[0]));
    }
    // gold carries on without an input that it cannot find, and then misses all that it would have defined.
    if (sighting.message->kind == Kind::LibraryNotFound || sighting.message->rule == &kPathMissing) {
      input_lost = sighting.message->stage == Stage::Link;
    }
    if (sighting.message->kind == Kind::Failure) input_lost = false;
    if (sighting.message->kind != Kind::Undefined || input_lost) continue;
    if (std::string named = user_near(log, sighting, i == 0 ? 0 : sightings[i - 1].range.end);
        !named.empty()) {
      user = std::move(named);
    }
    const std::string spelling(log.symbol_at(sighting.captures[0]));
    const std::string symbol = spelling.substr(0, spelling.find('@'));
    if (symbol.empty() || !seen.insert(log.text().substr(sighting.captures[0].begin, symbol.size())).second)
      continue;

    Clue clue = clue_in(symbol, version_wanted(spelling));
    if (clue.cause == Why::Library && is_own_need(user, owner_of(symbol)))
      clue = {Why::NeededByLibrary, base_name(user)};
    if (clue.cause == Why::Library && is_sibling_symbol(user, clue.detail)) clue.cause = Why::OwnSibling;
    if (const auto lost = lost_dependencies.find(user); lost != lost_dependencies.end()) {
      clue = {Why::LostDependency, lost->second};
    }
    if (i + 1 < sightings.size() && sightings[i + 1].message->kind == Kind::DefinedIndirectly) {
      clue = {Why::IndirectLibrary, std::string(log.text_of(sightings[i + 1].captures[0]))};
    }
    const auto [slot, is_new] = positions.try_emplace(clue, groups.size());
    if (is_new) groups.push_back({clue, owner_of(symbol), sighting.range, user, {}});
    groups[slot->second].symbols.push_back(symbol);
  }
  return groups;
}

/// "-lm" for /lib/libm.so.6.
std::string option_for(const std::string& path) {
  const std::string name = base_name(path);
  return name.starts_with("lib") ? "-l" + name.substr(3, name.find(".so") - 3) : path;
}

std::string options_for(const Family& family) {
  return "-l" + replace_all(family.link_sets.substr(0, family.link_sets.find('|')), " ", " -l");
}

std::string advice_to_add(const SymbolOwner& owner, const Family* family) {
  if (owner.role == Role::Mpi) return "link with the MPI wrapper that compiled the objects: {mpi_wrapper}";
  if (owner.role == Role::OpenMp && family == nullptr) {
    return "link with the compiler's OpenMP flag (-fopenmp)";
  }
  if (family != nullptr) {
    return family->link_sets.empty() ? install_advice(*family)
                                     : sformat("add `{}` {{libraries}}", options_for(*family));
  }
  return owner.role == Role::Blas ? "add a complete CPU BLAS, such as `-lopenblas`, {libraries}"
                                  : "add the object or library that defines them, after those that use them";
}

/// Adds the evidence of the link command to the finding that a library is missing.
class CommandEvidence {
 public:
  CommandEvidence(const LoggedLink& link, const Group& group, Finding& finding)
      : link_(link), group_(group), finding_(finding) {}

  void weigh() {
    const std::size_t user = link_.position_of(group_.user);
    Strings early;
    Strings late;
    for (std::size_t at = 0; at < link_.inputs.size(); ++at) {
      const LoggedLink::Input& input = link_.inputs[at];
      if (at != user && is_provider(input)) (at < user ? early : late).push_back(input.spelling);
    }
    if (!early.empty() && (late.empty() || is_provider(link_.inputs[user]))) {
      blame_order(join(early), link_.inputs[user]);
    } else if (!late.empty()) {
      blame_provider(join(late));
    } else {
      blame_absence();
    }
  }

 private:
  bool is_provider(const LoggedLink::Input& input) const {
    if (group_.owner.role == Role::Mpi && input.file_name.starts_with("libmpi")) return true;
    // Of an unknown symbol, only a library that is named for its prefix says anything: libhpl.a for HPL_.
    const std::string prefix = to_lower(group_.symbols[0].substr(0, group_.symbols[0].find('_')));
    return group_.owner.known() ? group_.owner.is_supplied_by(input.family)
                                : input.file_name.starts_with("lib" + prefix + ".");
  }

  void blame_order(const std::string& providers, const LoggedLink::Input& user) {
    finding_.rule = &kLinkOrder;
    finding_.message = sformat("`{}` comes before {}, which needs it", providers, user.spelling);
    finding_.advice =
        is_provider(user)
            ? "these libraries need each other: put -Wl,--start-group and -Wl,--end-group around them"
            : sformat("move `{}` after {}", providers, user.spelling);
  }

  void blame_provider(const std::string& providers) {
    const std::string& symbol = group_.symbols[0];
    const std::string routine = blas_routine_of(symbol);
    finding_.notes.push_back(
        sformat("`{}` is on the line, late enough, and does not define them", providers));
    if (matches_any("ompi_* MPIR_*", symbol)) {
      finding_.rule = &kMixedMpi;
      finding_.message = "the objects were compiled for one MPI and are linked with another";
      finding_.advice = "rebuild every object with one MPI";
    } else if (!routine.empty() && symbol != routine + "_") {
      finding_.rule = &kSymbolMangling;
      finding_.message = sformat("the BLAS on the line does not spell its routines like `{}`", symbol);
      finding_.advice = sformat(
          "most define `{}_`: call that name, as HPL does with -DAdd_ and without -DHPL_CALL_CBLAS", routine);
    } else {
      finding_.advice =
          "the library that the linker found is incomplete or of another release; "
          "`hpl-doctor check -- COMMAND` on that machine shows which file it is";
    }
  }

  void blame_absence() {
    if (group_.owner.known()) {
      finding_.message = sformat(
          "nothing on the link line is {}",
          group_.owner.role == Role::Other ? group_.owner.name() : "a library for " + group_.owner.name());
    }
    if (const std::string folder = link_.folder_for(group_.owner); names_library(folder)) {
      finding_.rule = &kMalformedArgument;
      finding_.message =
          sformat("-L takes a folder and was given the library {}, which is then not linked", folder);
      finding_.advice = "remove the -L before it";
    } else if (!folder.empty()) {
      const Family* family = family_hinted_by(folder, group_.owner.role);
      finding_.notes.push_back(sformat("-L{} is searched, but no -l names {}", folder, family->name));
      finding_.advice = advice_to_add(group_.owner, family);
    }
    const LoggedLink::Input* shim = find_first(link_.inputs, [](const LoggedLink::Input& input) {
      return input.family != nullptr && (input.family->role == Role::GpuBlas || input.family->id == "cublas");
    });
    if (shim != nullptr && group_.owner.role == Role::Blas) {
      finding_.notes.push_back(
          sformat("`{}` serves the GPU, and does not replace a CPU BLAS", shim->spelling));
    }
  }

  const LoggedLink& link_;
  const Group& group_;
  Finding& finding_;
};

std::string advice_for_module(const std::string& module) {
  std::string own = sformat("link the object that was compiled from the source of module `{}`", module);
  if (!module.starts_with("cu")) return own;
  return sformat("{}; for the compiler's own module, link with pgfortran or nvfortran and `-cuda{}`", own,
                 module == "cudafor" ? "" : " -cudalib");
}

/// MKL's layers are linked one by one. Other packages' libraries name each other, and so find the wrong copy.
Finding explain_sibling(const Group& group) {
  const Family& family = *group.owner.family;
  if (family.role == Role::Blas) {
    return {.rule = &kMissingLibrary,
            .message = sformat("{} needs another library of {}, which is not linked", base_name(group.user),
                               family.name),
            .advice = sformat("link one whole set, such as `{}`, with -Wl,--no-as-needed before it",
                              options_for(family))};
  }
  return {.rule = &kVersionSkew,
          .message = sformat("{} is paired with libraries of another {} install", group.user, family.name),
          .advice = sformat(
              "keep one {} on LD_LIBRARY_PATH and in the -L folders, or name its folder with -Wl,-rpath",
              family.name)};
}

Finding explain_library_needs(const std::string& library) {
  if (library.ends_with(".a")) {
    return {.rule = &kMissingLibrary,
            .message = sformat("the static {} needs other libraries, which are not linked after it", library),
            .advice = library.starts_with("libcublas")
                          ? "add `-lcublasLt_static -lculibos` {libraries}"
                          : "link the shared library, which names what it needs, or add what "
                            "`pkg-config --static --libs` lists for it"};
  }
  return {
      .rule = &kVersionSkew,
      .message = sformat("{} itself calls symbols that nothing defines", library),
      .notes = possible_causes(
          {"a library that it needs is found in another release: `ldd -r` on it shows which files it gets",
           "its own build was incomplete: its build log then has an error"}),
      .advice = "link in the environment that it was built in, or build it again in a clean tree"};
}

Finding explain(const Group& group) {
  const std::string& detail = group.clue.detail;
  const std::string user = group.user.empty() ? "an input" : base_name(group.user);
  const auto finding = [](const Rule* rule, std::string message, std::string advice) {
    return Finding{.rule = rule, .message = std::move(message), .advice = std::move(advice)};
  };
  switch (group.clue.cause) {
    case Why::LostDependency:
      return finding(&kNotOnLoaderPath, sformat("the linker cannot find {}, which {} needs", detail, user),
                     "name its folder with -Wl,-rpath; -L is not searched for a library's dependencies");
    case Why::IndirectLibrary:
      return finding(&kMissingLibrary,
                     sformat("{} is used, but is only another library's dependency", detail),
                     sformat("add `{}` {{libraries}}", option_for(detail)));
    case Why::NewerVersion:
      return finding(&kSymbolVersion, sformat("{} was built against newer system libraries than these", user),
                     "link with the compiler that built it, or rebuild it here");
    case Why::CppLinkage:
      return finding(&kSymbolMangling, "C++ code declares C or Fortran routines with C++ linkage",
                     "put their declarations in `extern \"C\"`");
    case Why::DeviceLink:
      return finding(&kMissingDeviceLink, "relocatable device code was never device-linked",
                     "link with nvcc, or add the object that `nvcc -dlink` makes and -lcudadevrt");
    case Why::RemovedMpi:
      return finding(&kRemovedMpiApi, "this MPI has dropped calls that the source uses",
                     "compile HPL or HPCC with -DHPL_NO_MPI_DATATYPE, or use HPL 2.3");
    case Why::FortranModule:
      return finding(&kMissingObject,
                     sformat("the Fortran module `{}` is used, but its object is not linked", detail),
                     advice_for_module(detail));
    case Why::Main:
      return finding(&kMissingObject, "no object has a main program",
                     "add the object that has it, or pass -c if this command should only compile");
    case Why::OwnSibling:
      return explain_sibling(group);
    case Why::OtherRelease:
      return finding(
          &kVersionSkew,
          sformat("{} needs symbols of version {}, and the linker found another release", user, detail),
          "put the install that it was built with first on LD_LIBRARY_PATH, or name its folder with "
          "-Wl,-rpath");
    case Why::NeededByLibrary:
      return explain_library_needs(detail);
    case Why::Library:
      break;
  }
  const std::string symbols = counted(group.symbols.size(), "symbol");
  return finding(&kMissingLibrary,
                 group.owner.known() ? sformat("the link lacks {} of {}", symbols, detail)
                                     : sformat("the link lacks {} of no library that is known here", symbols),
                 advice_to_add(group.owner, group.owner.family));
}

/// Several libraries are rarely forgotten at once, but are easily all put before the objects, as
/// CMAKE_EXE_LINKER_FLAGS and LDFLAGS put them.
void merge_misplaced_libraries(LogFindings& findings, const std::vector<Group>& groups,
                               const BuildSystem& build_system) {
  constexpr std::size_t kFewestToSuspectOrder = 3;
  const bool line_is_shown = findings[0].command_line > 0;
  Strings names;
  for (std::size_t index = 0; index < findings.size(); ++index) {
    const Group& group = groups[index];
    const bool may_be_early = line_is_shown ? findings[index].finding.rule == &kLinkOrder
                                            : group.clue.cause == Why::Library && group.owner.known();
    if (!may_be_early) return;
    names.push_back(group.owner.name());
  }
  if (line_is_shown ? names.size() < 2
                    : names.size() < kFewestToSuspectOrder || build_system.verbose_build.empty()) {
    return;
  }
  Finding& merged = findings[0].finding;
  for (std::size_t index = 1; index < findings.size(); ++index) append(merged.symbols, groups[index].symbols);
  merged.rule = &kLinkOrder;
  merged.message = sformat("the libraries for {} {}come before the files that need them", join(names, ", "),
                           line_is_shown ? "" : "most likely ");
  merged.advice = build_system.fill_in("take them out of the linker flags, and add them {libraries}");
  if (!line_is_shown) {
    merged.notes =
        possible_causes({sformat("they are too early: `{}` shows the link line", build_system.verbose_build),
                         "they are not on that line at all"});
  }
  findings.resize(1);
}

}  // namespace

LogFindings explain_undefined_symbols(const LogText& log, const std::vector<Sighting>& sightings,
                                      const BuildSystem& build_system, std::size_t most) {
  const std::vector<Group> groups = group_symbols(log, sightings);
  LogFindings findings;
  std::optional<LoggedLink> link;
  std::size_t floor = 0;
  for (const Group& group : groups) {
    if (findings.size() == most) break;
    if (const std::optional<LoggedCommand> later = link_command_before(log, group.range, floor))
      link.emplace(*later);
    floor = group.range.end;
    Finding finding = explain(group);
    finding.symbols = group.symbols;
    if (!group.user.empty()) finding.files.push_back(group.user);
    const bool weighed = link && group.clue.cause == Why::Library;
    if (weighed) {
      CommandEvidence(*link, group, finding).weigh();
    } else if (group.clue.cause == Why::Library && group.owner.known()) {
      finding.notes =
          possible_causes({"its library is not on the link line, which the log does not show",
                           "it is there, but comes before the files that need it",
                           "the file that is linked does not export them: `nm -D` on it shows that"});
    }
    finding.advice = build_system.fill_in(finding.advice);
    findings.push_back(
        {.finding = std::move(finding), .range = group.range, .command_line = weighed ? link->line : 0});
  }
  if (!findings.empty()) merge_misplaced_libraries(findings, groups, build_system);
  return findings;
}

}  // namespace rules
