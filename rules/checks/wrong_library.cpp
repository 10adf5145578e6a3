// Libraries that load, but are not the ones that their users were built for.
#include <map>

#include "rules/checks/loadable_copies.h"
#include "rules/checks/shared_fixes.h"
#include "rules/knowledge/libraries.h"

namespace rules {
namespace {

constexpr std::array kTexts{
    RuleText{"soname-mismatch", "A link gives a library the name of another version.",
             "Somebody answered a stale soname with `ln -s`. The loader does not compare the names, so the "
             "program starts on an interface that it was not built for.",
             "Remove the link; then relink the program, or install the old runtime.",
             "Trusting it because the program starts."},
    RuleText{"symbol-version",
             "A library is older than its user needs: a GLIBC, GLIBCXX or other symbol version is missing.",
             "The program was built with a newer compiler or on a newer system than the one whose library "
             "gets loaded.",
             "Give it a run path to the compiler's own runtime. For glibc itself, build on the oldest system "
             "that must run it.",
             "Replacing the system's libstdc++ or libc."},
    RuleText{"version-skew",
             "Libraries that belong together, or a library and its headers, come from two installs.",
             "Their sonames agree, so the loader takes each from wherever it finds it first. cuBLAS and "
             "cuBLASLt, and the parts of UCX, work only with their own twins.",
             "Put one install first on every path.", "Trusting equal sonames."}};

/// Parts of one product that use each other's private interfaces.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kTwins{
    {{"libcublas.so*", "libcublasLt.so*"},
     {"libuc[pt].so*", "libuc[mst].so*"},
     {"libmkl_*", "libmkl_core*"}}};

bool is_misnamed(const LoadedObject& object) {
  const std::string& soname = object.binary->dynamic.soname;
  const std::size_t stem = object.name.find(".so.");
  if (stem == std::string::npos || soname.compare(0, stem + 4, object.name, 0, stem + 4) != 0) return false;
  return compare_versions(soname.substr(stem + 4), object.name.substr(stem + 4)) != 0;
}

void check_names(Replay& replay, const LoadResult& load, Findings& findings) {
  for (std::size_t index = 1; index < load.objects.size(); ++index) {
    const LoadedObject& object = load.objects[index];
    if (!is_misnamed(object)) continue;
    findings.push_back({.rule = "soname-mismatch",
                        .stage = Stage::Load,
                        .message = sformat("{} is really {}", object.path, object.binary->dynamic.soname),
                        .span = replay.origin_of(index),
                        .notes = {sformat("{} was built for {}, whose interface differs",
                                          base_name(load.objects[object.requester].path), object.name)},
                        .advice = sformat("remove that link; relink against {}, or install the real {}",
                                          object.binary->dynamic.soname, object.name),
                        .files = {object.path, object.file->real_path},
                        .subject = object.name});
  }
}

void offer_better_copy(Replay& replay, const LoadedObject& loaded, const std::string& better,
                       Finding& finding) {
  finding.files.push_back(better);
  finding.advice =
      sformat("load {} instead: put its folder first on the run path or LD_LIBRARY_PATH", better);
  finding.candidates = [&replay, name = loaded.name, folder = folder_of(better)] {
    return run_path_fixes(replay, name, folder);
  };
}

void check_versions(Replay& replay, const LoadResult& load, Findings& findings) {
  std::map<std::size_t, std::vector<MissingVersion>> by_library;
  for (const MissingVersion& missing : load.missing_versions) by_library[missing.library].push_back(missing);
  for (const auto& [index, missing] : by_library) {
    const LoadedObject& library = load.objects[index];
    if (is_misnamed(library)) continue;
    Strings versions;
    for (const MissingVersion& one : missing) add_once(versions, one.version);
    const Span span = replay.origin_of(missing[0].user == 0 ? index : missing[0].user);
    Finding finding{
        .rule = "symbol-version",
        .stage = Stage::Load,
        .message = sformat("{} needs {}, which {} is too old to have",
                           base_name(load.objects[missing[0].user].path), some_of(versions), library.path),
        .span = span,
        .advice = "build on a system no newer than this one, or install a newer library beside the old",
        .symbols = versions,
        .files = {library.path},
        .subject = library.name,
        .blame = span};
    // The C library works only with its own loader.
    const Strings copies =
        versions[0].starts_with("GLIBC_") ? Strings() : loadable_copies(replay, library.name);
    const std::string* newer = find_first(copies, [&](const std::string& path) {
      const Strings& offered = replay.loader().files().open(path).binary->dynamic.versions;
      return std::all_of(versions.begin(), versions.end(),
                         [&](const std::string& version) { return contains(offered, version); });
    });
    if (newer != nullptr) offer_better_copy(replay, library, *newer, finding);
    findings.push_back(std::move(finding));
  }
}

/// Whether a dependency of `user` was loaded from elsewhere although a different copy lies beside it.
bool check_twins(Replay& replay, std::size_t index, const Strings& unresolved, Findings& findings) {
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
    Finding finding{.rule = "version-skew",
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

void check_symbols(Replay& replay, const LoadResult& load, Findings& findings) {
  const bool misnamed = find_first(findings, [](const Finding& finding) {
                          return finding.rule == "soname-mismatch";
                        }) != nullptr;
  std::map<std::size_t, Strings> by_user =
      misnamed ? std::map<std::size_t, Strings>() : unexplained_symbols(replay, load);
  const bool library = load.request.binary->kind == BinaryKind::SharedLibrary;
  for (std::size_t index = 0; index < load.objects.size(); ++index) {
    const Strings& symbols = by_user[index];
    if (check_twins(replay, index, symbols, findings) || symbols.empty()) continue;
    const LoadedObject& user = load.objects[index];
    const Span span = index == 0 ? Span() : replay.origin_of(index);
    Finding finding{
        .rule = "missing-at-load",
        .stage = Stage::Load,
        .message = sformat("no loaded library defines {} that {} needs", counted(symbols.size(), "symbol"),
                           base_name(user.path)),
        .span = span,
        .advice =
            "a library is not the build that it was linked against, or one is missing from its link line",
        .symbols = symbols,
        .files = {user.path},
        .subject = user.name + " symbols",
        .blame = span};
    if (library) {  // A plugin takes symbols from the program that loads it.
      finding.severity = Severity::Note;
      finding.advice = "the program that loads it must supply them";
    }
    findings.push_back(std::move(finding));
  }
}

void check_cuda_headers(Replay& replay, const LoadResult& load, Findings& findings) {
  if (replay.hpl() == nullptr) return;
  long headers = replay.hpl()->bundled() != nullptr && replay.command()->has("-lcudart") &&
                         replay.hpl()->cuda() != nullptr
                     ? leading_number(replay.hpl()->cuda()->release)
                     : 0;
  for (const Preprocessed* source : replay.hpl()->preprocessed())
    headers = std::max(headers, leading_number(source->macro("CUDART_VERSION")) / 1000);
  const LoadedObject* runtime = find_first(
      load.objects, [](const LoadedObject& object) { return object.name.starts_with("libcudart.so."); });
  if (headers == 0 || runtime == nullptr ||
      leading_number(runtime->name.substr(runtime->name.find(".so.") + 4)) == headers) {
    return;
  }
  findings.push_back(
      {.rule = "version-skew",
       .stage = Stage::Run,
       .message = sformat("the headers are CUDA {}'s, but the runtime is {}", headers, runtime->path),
       .span = replay.origin_of_library(runtime->name),
       .advice = "take -I and -L from one toolkit",
       .files = {runtime->path},
       .subject = "CUDA headers"});
}

void check(Replay& replay, Findings& findings) {
  const LoadResult* load = replay.load();
  if (load == nullptr) return;
  check_names(replay, *load, findings);
  check_versions(replay, *load, findings);
  check_symbols(replay, *load, findings);
  check_cuda_headers(replay, *load, findings);
}

}  // namespace

extern const RuleFamily kWrongLibrary{check, kTexts};

}  // namespace rules
