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
      const Lookup lookup(symbol.name, symbol.version, Lookup::By::Loader);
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
  if (file.kind == File::Kind::Dangling || (file.target && file.target != process.request.binary->target)) {
    search.skipped.push_back({path, &file, file.target ? "it is " + describe(file.target) : file.problem});
    return false;
  }
  if (std::string reason = why_fatal(file); !reason.empty()) {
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
    const std::string folder = join_path(process.request.folder, expand_tokens(process, owner, entry));
    for (const std::string& subfolder : existing_subfolders(*process.profile, folder)) {
      if (try_file(process, join_path(subfolder, search.name), search)) return true;
    }
  }
  search.path_entry.clear();
  return false;
}

LibrarySearch Loader::search(const LoadResult& process, std::size_t requester, const std::string& name) {
  LibrarySearch search{.name = name, .requester = requester, .found_by = FoundBy::Path};
  if (name.contains('/')) {
    try_file(process, join_path(process.request.folder, expand_tokens(process, requester, name)), search);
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

const File& Loader::open_interpreter(LoadResult& result) {
  const Binary& program = *result.request.binary;
  const Processor* processor = processor_of(program.target);
  const std::string& named = program.dynamic.interpreter;
  const std::string path = join_path(result.request.folder,
                                     !named.empty() || processor == nullptr ? named : processor->interpreter);
  const File& file = files_.open(path);
  if (!named.empty() && (!file.binary || file.target != program.target)) {
    result.interpreter_problem = file.binary ? "it is " + describe(file.target) : file.problem;
  } else if (!named.empty() && !files_.root().resolve(path).entry.is_executable()) {
    result.interpreter_problem = "it is not executable";
  }
  if (named.contains("ld-musl")) result.unknown.emplace_back("musl's loader is replayed by glibc's rules");
  const Cpu* cpu = result.request.cpu;
  result.profile =
      &profiles_.try_emplace({&file, processor, cpu}, file.bytes, program.target, cpu).first->second;
  return file;
}

Strings Loader::preloads(const Environment& environment) const {
  std::string names = environment.get("LD_PRELOAD");
  for (const std::string& line : split(preload_file_, '\n')) names += ' ' + line.substr(0, line.find('#'));
  return split_blanks(replace_all(names, ":", " "));
}

void Loader::load_library(LoadResult& result, std::size_t requester, const std::string& name,
                          const LoadedObject& interpreter) {
  if (result.named(name) != nullptr) return;
  if (interpreter.binary != nullptr &&
      (name == interpreter.binary->dynamic.soname || name == interpreter.path)) {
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
    for (const std::string& name : preloads(request.environment)) load_library(result, 0, name, interpreter);
    result.missing.clear();  // A preload that fails is passed over.
  }
  for (std::size_t requester = 0; requester < result.objects.size(); ++requester) {
    for (const std::string& name : result.objects[requester].binary->dynamic.needed) {
      load_library(result, requester, name, interpreter);
    }
  }
  check_versions(result);
  check_symbols(result);
  return result;
}

}  // namespace linkcheck
