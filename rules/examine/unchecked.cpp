#include "rules/examine/unchecked.h"

#include <set>

#include "linkcheck/replay/loadable_copies.h"
#include "linkcheck/support/path.h"

namespace rules {
namespace {

using Names = std::set<std::string, std::less<>>;

/// The process as it would be if each missing library that is installed somewhere were found.
LoadResult load_with_copies(Replay& replay) {
  LoadRequest request = replay.load()->request;
  Strings folders = request.environment.folders("LD_LIBRARY_PATH");
  for (const LibrarySearch& search : replay.load()->missing) {
    const Strings copies = loadable_copies(replay, search.name);
    if (!copies.empty()) add_once(folders, folder_of(copies[0]));
  }
  request.environment.set("LD_LIBRARY_PATH", join(folders, ":"));
  return replay.loader().load(request);
}

/// Whether only a missing library can have been meant to define the symbol.
bool is_of_missing_library(const LoadResult& load, const UnresolvedSymbol& symbol) {
  const DynamicInfo& user = load.objects[symbol.user].binary->dynamic;
  const auto is_missing = [&](const std::string& name) { return load.named(name) == nullptr; };
  if (!symbol.version.empty()) {
    return find_first(user.version_needs, [&](const VersionNeed& need) {
             return need.version == symbol.version && is_missing(need.library);
           }) != nullptr;
  }
  const SymbolOwner owner = owner_of_symbol(symbol.name);
  if (find_first(load.missing, [&](const LibrarySearch& search) {
        return owner.is_supplied_by(family_of_name(search.name));
      }) != nullptr) {
    return true;
  }
  // The runtimes of glibc and GCC give each of their symbols a version.
  const auto may_have_had_it = [&](const std::string& name) {
    return !is_missing(name) &&
           find_first(load.named(name)->binary->dynamic.versions, [](const std::string& version) {
             return matches_any("GLIBC* GCC_* GOMP_* GFORTRAN_*", version);
           }) == nullptr;
  };
  return std::any_of(user.needed.begin(), user.needed.end(), is_missing) &&
         std::none_of(user.needed.begin(), user.needed.end(), may_have_had_it);
}

void check_link(Replay& replay, Names& named, Findings& doubts) {
  const LinkResult& link = *replay.link();
  const bool load_is_incomplete = replay.load() != nullptr && !replay.load()->missing.empty();
  Strings symbols;
  for (const UndefinedSymbol& symbol : link.undefined) {
    // The symbols of a library whose dependency is missing are judged below, with the libraries that it
    // loads.
    if (load_is_incomplete && symbol.user != kNobody && link.input_of(symbol.user).file->is_shared_library())
      continue;
    const SymbolOwner owner = owner_of_symbol(symbol.name);
    const bool of_lost_input = find_first(link.problems, [&](const InputProblem& problem) {
                                 return owner.is_supplied_by(family_of_word(problem.item.spelling()));
                               }) != nullptr;
    if (named.insert(symbol.name).second && !of_lost_input) symbols.push_back(symbol.name);
  }
  if (symbols.empty()) return;
  doubts.push_back(
      {.rule = &kMissingLibrary,
       .message = sformat("it is not known whether anything on the link line defines {}", some_of(symbols)),
       .symbols = symbols,
       .subject = "symbols"});
}

void check_load(Replay& replay, const Names& named, Findings& doubts) {
  const LoadResult& real = *replay.load();
  const LoadResult load = real.missing.empty() ? real : load_with_copies(replay);
  for (const LibrarySearch& search : load.missing) {
    const auto same = [&](const LibrarySearch& other) { return other.name == search.name; };
    if (belongs_to_driver(search.name) || std::any_of(real.missing.begin(), real.missing.end(), same))
      continue;
    doubts.push_back({.rule = &kMissingAtLoad,
                      .stage = Stage::Load,
                      .message = sformat("{} needs {}, which may be missing too",
                                         base_name(load.objects[search.requester].path), search.name),
                      .files = {search.name},
                      .subject = search.name});
  }
  std::map<std::size_t, Strings> by_user;
  for (const UnresolvedSymbol& symbol : load.unresolved) {
    if (!named.contains(symbol.name) && !named.contains(symbol.version) &&
        !is_of_missing_library(load, symbol))
      by_user[symbol.user].push_back(symbol.name);
  }
  for (const auto& [index, symbols] : by_user) {
    const LoadedObject& user = load.objects[index];
    doubts.push_back({.rule = &kMissingAtLoad,
                      .stage = Stage::Load,
                      .message = sformat("it is not known whether any library defines {}, which {} needs",
                                         some_of(symbols), base_name(user.path)),
                      .symbols = symbols,
                      .files = {user.path},
                      .subject = user.name + " symbols"});
  }
}

void check_sources(Replay& replay, Findings& doubts) {
  for (const FailedCompile& failed : replay.build().failed_compiles()) {
    const std::string lacking =
        failed.missing_header.empty() ? base_name(failed.source) : failed.missing_header;
    doubts.push_back({.rule = &kMissingLibrary,
                      .message = sformat("without {}, it is not known what the sources need", lacking),
                      .subject = lacking});
  }
}

}  // namespace

Findings find_unchecked(Replay& replay, const Findings& findings) {
  const auto is_fault = [](const Finding& finding) { return finding.severity != Severity::Note; };
  if (std::none_of(findings.begin(), findings.end(), is_fault)) return {};
  Names named;
  for (const Finding& finding : findings) named.insert(finding.symbols.begin(), finding.symbols.end());
  Findings doubts;
  check_sources(replay, doubts);
  if (replay.link() != nullptr) check_link(replay, named, doubts);
  // A library takes symbols from whichever program loads it.
  if (replay.load() != nullptr && replay.load()->request.binary->kind != BinaryKind::SharedLibrary)
    check_load(replay, named, doubts);
  return doubts;
}

}  // namespace rules
