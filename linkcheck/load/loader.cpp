#include "linkcheck/load/loader.h"

#include <array>

#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

/// An empty entry means the working folder, but an empty list means nothing.
Strings path_entries(const std::string& list) { return list.empty() ? Strings() : split(list, ':'); }

std::string expand_tokens(const LoadResult& process, std::size_t owner, const std::string& text) {
  if (!text.contains('$')) return text;
  const LoadedObject& object = process.objects[owner];
  // Only the program's own path has had its links resolved.
  const std::string origin =
      folder_of(owner == 0 && object.file != nullptr ? object.file->real_path : object.path);
  return expand_token(expand_token(expand_origin(text, origin), "LIB", process.profile->lib_token),
                      "PLATFORM", process.profile->platform);
}

/// musl knows only $ORIGIN, and drops a whole run path that has any other token.
Strings musl_run_path(const LoadResult& process, std::size_t owner) {
  const DynamicInfo& info = process.objects[owner].binary->dynamic;
  const std::string list =
      replace_all(info.runpath.value_or(info.rpath.value_or("")), "$ORIGIN", "${ORIGIN}");
  return replace_all(list, "${ORIGIN}", "").contains('$') ? Strings() : musl_path_entries(list);
}

/// musl's loader is also its C library, and answers to all of these names.
bool is_part_of_musl(const std::string& name) {
  return matches_any("libc.* libpthread.* librt.* libm.* libdl.* libutil.* libxnet.*", name);
}

std::string why_fatal(const File& file) {
  if (!file.binary) return file.archive ? "it is a static library" : file.problem;
  if (file.binary->kind == BinaryKind::Object) return "it is an object file, not a library";
  if (file.binary->kind == BinaryKind::Program) return "it is a program, not a library";
  if (file.binary->foreign_system) return "it is built for another operating system";
  return file.binary->debug_only ? "it holds only debugging information" : "";
}

void check_versions(LoadResult& result) {
  for (std::size_t user = 0; user < result.objects.size(); ++user) {
    for (const VersionNeed& need : result.objects[user].binary->dynamic.version_needs) {
      const LoadedObject* library = result.named(need.library);
      if (library == nullptr || need.weak) continue;
      const DynamicInfo& info = library->binary->dynamic;
      // With no versions of its own a library only draws a warning, unless it has no version table at all.
      if (contains(info.versions, need.version) || (info.versions.empty() && !info.version_needs.empty())) {
        continue;
      }
      result.missing_versions.push_back(
          {user, static_cast<std::size_t>(library - result.objects.data()), need.version});
    }
  }
}

void check_symbols(LoadResult& result) {
  std::vector<const Binary*> scope;
  scope.reserve(result.objects.size());
  for (const LoadedObject& object : result.objects) scope.push_back(object.binary);
  for (std::size_t user = 0; user < result.objects.size(); ++user) {
    const Binary* binary = result.objects[user].binary;
    for (const Symbol& symbol : binary->symbols()) {
      if (symbol.weak) continue;
      // musl ignores the version that is asked for, and takes the default one.
      const Lookup lookup = result.profile->is_musl ? Lookup(symbol.name)
                                                    : Lookup(symbol.name, symbol.version, Lookup::By::Loader);
      const auto provider = std::find_if(scope.begin(), scope.end(), [&](const Binary* other) {
        return other != binary && other->find_export(lookup);
      });
      if (provider != scope.end()) {
        // Any definition will do, and the next symbol is most likely in the same library.
        std::rotate(scope.begin(), provider, provider + 1);
      } else if (binary->binds_at_load(symbol.name)) {
        result.unresolved.push_back({user, std::string(symbol.name), std::string(symbol.version)});
      }
    }
  }
}

}  // namespace

std::string_view describe(FoundBy how) {
  constexpr std::array kNames{"the program",     "the interpreter", "its path",    "RPATH",
                              "LD_LIBRARY_PATH", "RUNPATH",         "ld.so.cache", "a system folder"};
  return kNames.at(static_cast<std::size_t>(how));
}

const LoadedObject* LoadResult::named(std::string_view name) const {
  return find_first(objects, [&](const LoadedObject& object) {
    return object.binary->dynamic.soname == name || contains(object.names, name);
  });
}

const LoadedObject* LoadResult::provider_of(std::string_view symbol) const {
  const Lookup lookup(symbol, {}, Lookup::By::Loader);
  return find_first(
      objects, [&](const LoadedObject& object) { return object.binary->find_export(lookup).has_value(); });
}

Loader::Loader(FileSet& files)
    : files_(files),
      cache_(files.open("/etc/ld.so.cache").bytes),
      preload_file_(files.open("/etc/ld.so.preload").bytes) {}

const Strings& Loader::existing_subfolders(const LoaderProfile& profile, const std::string& folder) {
  const auto [slot, is_new] = subfolders_.try_emplace({&profile, folder});
  if (!is_new) return slot->second;
  for (const std::string& subfolder : profile.subfolders) {
    const std::string path = subfolder.empty() ? folder : join_path(folder, subfolder);
    if (files_.root().is_folder(path)) slot->second.push_back(path);
  }
  return slot->second;
}

/// True if the search ends here.
bool Loader::try_file(const LoadResult& process, const std::string& path, LibrarySearch& search) {
  const File& file = files_.open(path);
  if (file.kind == File::Kind::Missing) return false;
  const bool musl = process.profile->is_musl;
  const bool foreign = file.target && file.target != process.request.binary->target;
  if (file.kind == File::Kind::Dangling || (foreign && !musl)) {
    search.skipped.push_back({path, &file, file.target ? "it is " + describe(file.target) : file.problem});
    return false;
  }
  // musl stops at the first file of the name, and will load a program as a library.
  const bool program_serves = musl && file.binary && file.binary->kind == BinaryKind::Program;
  if (std::string reason = foreign          ? "it is " + describe(file.target)
                           : program_serves ? ""
                                            : why_fatal(file);
      !reason.empty()) {
    search.fatal = {path, &file, std::move(reason)};
  } else {
    search.path = path;
    search.file = &file;
  }
  return true;
}

bool Loader::try_folders(const LoadResult& process, const Strings& entries, std::size_t owner, FoundBy how,
                         LibrarySearch& search) {
  search.found_by = how;
  for (const std::string& entry : entries) {
    search.path_entry = entry;
    const bool literal =
        process.profile->is_musl && (how == FoundBy::LibraryPath || how == FoundBy::SystemFolder);
    const std::string folder =
        join_path(process.request.folder, literal ? entry : expand_tokens(process, owner, entry));
    for (const std::string& subfolder : existing_subfolders(*process.profile, folder)) {
      if (try_file(process, join_path(subfolder, search.name), search)) return true;
    }
  }
  search.path_entry.clear();
  return false;
}

/// LD_LIBRARY_PATH comes first, and RUNPATH is inherited just as RPATH is.
void Loader::search_as_musl(const LoadResult& process, LibrarySearch& search) {
  const Strings library_path = musl_path_entries(process.request.environment.get("LD_LIBRARY_PATH"));
  if (try_folders(process, library_path, 0, FoundBy::LibraryPath, search)) return;
  // A preloaded library is asked for by no object, so no run path serves it.
  for (std::size_t owner = search.requester; process.first_needed != 0;
       owner = process.objects[owner].requester) {
    const FoundBy how = process.objects[owner].binary->dynamic.runpath ? FoundBy::Runpath : FoundBy::Rpath;
    if (try_folders(process, musl_run_path(process, owner), owner, how, search)) return;
    if (owner < process.first_needed) break;
  }
  try_folders(process, process.profile->system_folders, 0, FoundBy::SystemFolder, search);
}

LibrarySearch Loader::search(const LoadResult& process, std::size_t requester, const std::string& name) {
  LibrarySearch search{.name = name, .requester = requester, .found_by = FoundBy::Path};
  if (name.contains('/')) {
    try_file(process, join_path(process.request.folder, expand_tokens(process, requester, name)), search);
    return search;
  }
  if (process.profile->is_musl) {
    search_as_musl(process, search);
    return search;
  }
  const DynamicInfo& asker = process.objects[requester].binary->dynamic;
  // RPATH is inherited from each object that led here, unless the requester has a RUNPATH.
  for (std::size_t owner = requester; !asker.runpath; owner = process.objects[owner].requester) {
    const DynamicInfo& info = process.objects[owner].binary->dynamic;
    if (info.rpath && !info.runpath &&
        try_folders(process, path_entries(*info.rpath), owner, FoundBy::Rpath, search)) {
      return search;
    }
    if (owner == 0) break;
  }
  const std::string library_path = replace_all(process.request.environment.get("LD_LIBRARY_PATH"), ";", ":");
  if (try_folders(process, path_entries(library_path), 0, FoundBy::LibraryPath, search) ||
      try_folders(process, path_entries(asker.runpath.value_or("")), requester, FoundBy::Runpath, search)) {
    return search;
  }
  const Strings& system_folders = process.profile->system_folders;
  const std::string cached =
      cache_.find(name, process.request.binary->target, process.profile->hwcaps, process.profile->legacy);
  const bool barred = asker.no_default_folders &&
                      std::any_of(system_folders.begin(), system_folders.end(),
                                  [&](const std::string& folder) { return is_inside(cached, folder); });
  search.found_by = FoundBy::Cache;
  if (!cached.empty() && !barred && try_file(process, cached, search)) return search;
  if (!asker.no_default_folders) try_folders(process, system_folders, 0, FoundBy::SystemFolder, search);
  return search;
}

/// A library names no interpreter, so it gets that of the C library which it needs, or the only one there is.
std::string Loader::interpreter_path(const LoadRequest& request) {
  const DynamicInfo& info = request.binary->dynamic;
  const Processor* processor = processor_of(request.binary->target);
  if (!info.interpreter.empty() || processor == nullptr) return join_path(request.folder, info.interpreter);
  const bool needs_musl = std::ranges::any_of(
      info.needed, [](const std::string& name) { return matches_any("libc.so libc.musl-*", name); });
  if (needs_musl || !files_.root().exists(processor->interpreter)) {
    for (const std::string& path : files_.root().glob("/lib/ld-musl-*.so.1")) {
      if (files_.open(path).target == processor->target) return path;
    }
  }
  return std::string(processor->interpreter);
}

const File& Loader::open_interpreter(LoadResult& result) {
  const Binary& program = *result.request.binary;
  const Processor* processor = processor_of(program.target);
  const std::string& named = program.dynamic.interpreter;
  const std::string path = interpreter_path(result.request);
  const File& file = files_.open(path);
  if (!named.empty() && (!file.binary || file.target != program.target)) {
    result.interpreter_problem = file.binary ? "it is " + describe(file.target) : file.problem;
  } else if (!named.empty() && !files_.root().resolve(path).entry.is_executable()) {
    result.interpreter_problem = "it is not executable";
  }
  if (matches_any("*ld*-uClibc* /system/bin/linker*", named))
    result.unknown.push_back(sformat("{} is replayed by the rules of glibc's loader", named));
  const Cpu* cpu = result.request.cpu;
  const auto key = std::tuple(&file, processor, cpu);
  const auto slot = base_name(path).starts_with("ld-musl")
                        ? profiles_.try_emplace(key, files_.root(), path)
                        : profiles_.try_emplace(key, file.bytes, program.target, cpu);
  result.profile = &slot.first->second;
  return file;
}

Strings Loader::preloads(const LoadResult& process) const {
  std::string names = process.request.environment.get("LD_PRELOAD");
  for (const std::string& line : split(process.profile->is_musl ? "" : preload_file_, '\n'))
    names += ' ' + line.substr(0, line.find('#'));
  return split_blanks(replace_all(names, ":", " "));
}

void Loader::load_library(LoadResult& result, std::size_t requester, const std::string& name,
                          const LoadedObject& interpreter) {
  // musl knows a library only by the names that it has been asked for by, and not by its soname.
  const bool musl = result.profile->is_musl;
  const auto was_asked_for = [&](const LoadedObject& object) { return contains(object.names, name); };
  if (musl ? std::ranges::any_of(result.objects, was_asked_for) : result.named(name) != nullptr) return;
  if (interpreter.binary != nullptr && (name == interpreter.binary->dynamic.soname ||
                                        name == interpreter.path || (musl && is_part_of_musl(name)))) {
    LoadedObject& object = result.objects.emplace_back(interpreter);
    object.requester = requester;
    object.name = name;
    object.names = {name, interpreter.path};
    return;
  }
  LibrarySearch found = search(result, requester, name);
  if (found.file == nullptr) {
    result.missing.push_back(std::move(found));
  } else if (LoadedObject* same = find_first(
                 result.objects, [&](const LoadedObject& object) { return object.file == found.file; })) {
    same->names.push_back(name);
  } else {
    const Binary* binary = found.file->binary.get();
    result.objects.push_back({std::move(found), binary, {name}});
  }
}

LoadResult Loader::load(const LoadRequest& request) {
  LoadResult result{.request = request};
  const File& own_file = files_.open(request.path);
  result.objects.push_back({{.name = base_name(request.path),
                             .path = request.path,
                             .file = own_file.binary.get() == request.binary ? &own_file : nullptr},
                            request.binary,
                            {}});

  const File& interpreter_file = open_interpreter(result);
  const bool usable = interpreter_file.binary && interpreter_file.target == request.binary->target;
  const std::string& named = request.binary->dynamic.interpreter;
  const LoadedObject interpreter{{.path = named.empty() ? interpreter_file.real_path : named,
                                  .file = &interpreter_file,
                                  .found_by = FoundBy::Interpreter},
                                 usable ? interpreter_file.binary.get() : nullptr,
                                 {}};
  if (!request.binary->dynamic.needed.empty()) {
    for (const std::string& name : preloads(result)) load_library(result, 0, name, interpreter);
    result.missing.clear();  // A preload that fails is passed over.
  }
  result.first_needed = result.objects.size();
  for (std::size_t requester = 0; requester < result.objects.size(); ++requester) {
    for (const std::string& name : result.objects[requester].binary->dynamic.needed) {
      load_library(result, requester, name, interpreter);
    }
  }
  // musl is in the process even if nothing names it.
  if (result.profile->is_musl && usable && result.named(interpreter.path) == nullptr)
    load_library(result, 0, interpreter.path, interpreter);
  if (!result.profile->is_musl) check_versions(result);
  check_symbols(result);
  return result;
}

}  // namespace linkcheck
