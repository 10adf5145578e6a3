// Libraries that the loader will not find, symbols that it will not resolve, and a wrong libcuda.
#include <map>
#include "linkcheck/replay/cuda_in_use.h"
#include "linkcheck/replay/loadable_copies.h"
#include "rules/checks/checks.h"
#include "rules/fixes/shared_fixes.h"
#include "rules/triage/triage.h"

namespace rules {
namespace {

using Reason = MissingLibrary::Reason;

Finding explain_passed_over(Replay& replay, const MissingLibrary& library) {
  Finding finding = library.found.file->target
                        ? only_foreign_copy(library, replay.load()->request.binary->target)
                        : damaged_library(library);
  if (library.usable.empty()) return finding;
  const std::string folder = folder_of(library.usable);
  finding.advice = library.found.file->kind == File::Kind::Dangling
                       ? sformat("make that link lead to {}", library.usable)
                       : sformat("the right one is in {}: {}", folder, run_path_advice(folder));
  finding.copies = {library.usable};
  finding.candidates = offer_run_path(replay, library.search.name, library.usable);
  return finding;
}

Finding explain(Replay& replay, const MissingLibrary& library) {
  switch (library.reason) {
    case Reason::EndsSearch:
      return damaged_library(library);
    case Reason::ComesWithDriver:
      return left_to_driver(library);
    case Reason::PassedOver:
      return explain_passed_over(replay, library);
    case Reason::NotInCache:
      return stale_loader_cache(replay, library);
    case Reason::OffThePath:
      return not_on_loader_path(replay, library);
    case Reason::LacksLink:
      return no_link_to_soname(library);
    case Reason::OtherVersion:
      return stale_soname(library);
    case Reason::NotInstalled:
      break;
  }
  return not_installed(replay, library);
}

/// The libraries of one folder are missed for one reason, and so are those of one package.
bool has_same_cause(const Finding& a, const Finding& b) {
  if (a.rule != b.rule || a.severity != b.severity) return false;
  if (a.rule == &kNotOnLoaderPath || a.rule == &kStaleLoaderCache)
    return folder_of(a.copies[0]) == folder_of(b.copies[0]);
  return a.rule == &kMissingAtLoad && family_of_name(a.subject) != nullptr &&
         family_of_name(a.subject) == family_of_name(b.subject);
}

/// The unresolved symbols of each object, less those that another finding accounts for.
std::map<std::size_t, Strings> unexplained_symbols(Replay& replay, const LoadResult& load) {
  std::map<std::size_t, Strings> by_user;
  const bool only_driver_missing =
      std::all_of(load.missing.begin(), load.missing.end(),
                  [](const LibrarySearch& search) { return belongs_to_driver(search.name); });
  if (!only_driver_missing || (replay.link() != nullptr && !replay.link()->succeeds())) return by_user;
  for (const UnresolvedSymbol& symbol : load.unresolved) {
    const bool of_driver = !load.missing.empty() && matches_any("cu[A-Z]* nvml[A-Z]*", symbol.name);
    const bool of_old_library = find_first(load.missing_versions, [&](const MissingVersion& missing) {
                                  return missing.version == symbol.version;
                                }) != nullptr;
    if (!of_driver && !of_old_library) by_user[symbol.user].push_back(symbol.name);
  }
  return by_user;
}

Fixes drop_run_path(Replay& replay, const LibrarySearch& found) {
  Fixes fixes;
  for (const Argument* argument : replay.arguments("-Wl,-rpath[,=]*")) {
    if (argument->text.substr(std::string_view("-Wl,-rpath,").size()) != found.path_entry) continue;
    fixes.push_back({.summary = "remove that run path", .edits = {replay.editor().remove(argument->span)}});
  }
  return fixes;
}

}  // namespace

void triage_missing_libraries(Replay& replay, Findings& findings) {
  if (replay.load() == nullptr) return;
  for (const LibrarySearch& search : replay.load()->missing) {
    if (finding_about(findings, search.name) != nullptr) continue;
    const MissingLibrary library = why_missing(replay, search);
    Finding finding = explain(replay, library);
    finding.stage = Stage::Load;
    finding.span = finding.blame = library.span;
    finding.culprits = {search.name};
    finding.subject = search.name;
    Finding* same =
        find_first(findings, [&](const Finding& other) { return has_same_cause(other, finding); });
    if (same == nullptr) {
      findings.push_back(std::move(finding));
    } else if (!contains(same->culprits, search.name)) {
      append(same->copies, finding.copies);
      if (finding.copies.empty()) same->files.push_back(search.name);
      same->culprits.push_back(search.name);
      same->notes.push_back((finding.copies.empty() ? "nor is " : "so is ") + search.name);
    }
  }
}

void triage_unresolved_symbols(Replay& replay, Findings& findings) {
  if (replay.load() == nullptr) return;
  const LoadResult& load = *replay.load();
  // A library under another version's name accounts for any symbol that is missing.
  const bool misnamed = std::any_of(load.objects.begin() + 1, load.objects.end(), is_misnamed);
  std::map<std::size_t, Strings> by_user =
      misnamed ? std::map<std::size_t, Strings>() : unexplained_symbols(replay, load);
  for (std::size_t object = 0; object < load.objects.size(); ++object) {
    const Strings& symbols = by_user[object];
    if (!explain_by_twins(replay, object, symbols, findings) && !symbols.empty())
      findings.push_back(unresolved_symbols(replay, object, symbols));
  }
}

void triage_libcuda(Replay& replay, Findings& findings) {
  const LibrarySearch libcuda = replay.load() != nullptr ? libcuda_of(replay) : LibrarySearch();
  if (libcuda.file == nullptr) return;
  const std::string compat = compat_version_of(libcuda);
  const std::string& driver = replay.machine().driver();
  const bool forced = !compat.empty() && (driver.empty() || !compat_serves(libcuda, driver));
  if (!forced && !is_cuda_stub(*libcuda.file)) return;

  const Fixes fixes = drop_run_path(replay, libcuda);
  Finding& finding =
      findings.emplace_back(forced ? forced_compat_libcuda(compat, driver) : stub_libcuda(libcuda));
  finding.stage = Stage::Run;
  finding.span = fixes.empty() ? Span() : fixes[0].edits[0].span;
  finding.notes = {sformat("it is found through {}{}", describe(libcuda.found_by),
                           libcuda.path_entry.empty() ? "" : ", in " + libcuda.path_entry)};
  finding.files = {libcuda.path};
  finding.candidates = offer(fixes);
}

}  // namespace rules
