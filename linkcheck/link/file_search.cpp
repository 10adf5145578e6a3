#include "linkcheck/link/file_search.h"

#include "linkcheck/link/linker_script.h"
#include "linkcheck/load/loader_config.h"
#include "linkcheck/support/path.h"

namespace linkcheck {

FileSearch::FileSearch(FileSet& files, const LinkResult& link, const Resolver& resolver, const Linker& linker,
                       const Environment& environment)
    : files_(files), link_(link), resolver_(resolver), linker_(linker), environment_(environment) {
  if (!link.line.sysroot.empty()) {
    sysroot_ = files.root().resolve(join_path(link.folder, link.line.sysroot)).path;
  }
  if (sysroot_ == "/") sysroot_.clear();
  add_folders(texts_of(link.line.library_folders));
}

void FileSearch::add_folders(const Strings& folders) {
  for (const std::string& folder : folders) add_once(folders_, in_sysroot(folder));
}

const File& FileSearch::open(const std::string& path) const {
  return files_.open(join_path(link_.folder, path));
}

std::string FileSearch::in_sysroot(const std::string& folder) const {
  for (const std::string_view marker : {"=", "$SYSROOT"}) {
    if (folder.starts_with(marker)) return sysroot_ + folder.substr(marker.size());
  }
  return folder;
}

const Strings& FileSearch::built_in_folders() {
  if (!built_in_folders_) {
    built_in_folders_ = link_.line.built_in_folders ? linker_.built_in_folders(link_.target) : Strings();
    for (std::string& folder : *built_in_folders_) folder = in_sysroot(folder);
  }
  return *built_in_folders_;
}

bool FileSearch::is_passed_over(const File& file, const LinkItem& item) const {
  if (file.kind == File::Kind::Dangling) return link_.linker.forgives_broken_files;
  if (!link_.linker.skips_incompatible) return false;
  Target target = file.content_target();
  if (file.archive && link_.linker.judges_archive_by_need && !item.state.whole_archive) {
    const ArchiveMember* wanted = resolver_.first_wanted(*file.archive);
    target = wanted != nullptr && wanted->binary ? wanted->binary->target : Target();
  }
  if (file.kind == File::Kind::Other) {
    target = parse_linker_script(file.bytes, {}).value_or(LinkerScript()).target;
  }
  return target && link_.target && target != link_.target && linker_.can_skip(target);
}

FileSearch::Found FileSearch::search(const LinkItem& item, const Strings& names, Strings first_folders) {
  Found found;
  const auto look_in = [&](const Strings& folders) {
    for (const std::string& folder : folders) {
      for (const std::string& name : names) {
        found.path = join_path(folder, name);
        const File& file = open(found.path);
        if (file.kind == File::Kind::Missing || file.kind == File::Kind::Folder) continue;
        if (!is_passed_over(file, item)) {
          found.file = &file;
          return true;
        }
        found.skipped.push_back({found.path, &file});
      }
    }
    return false;
  };
  append(first_folders, folders_);
  if (!look_in(first_folders) && !look_in(built_in_folders())) found.path.clear();
  return found;
}

FileSearch::Found FileSearch::library(const LinkItem& item) {
  if (item.name.starts_with(':')) return search(item, {item.name.substr(1)}, {});
  const std::string stem = "lib" + item.name;
  const bool archives_only =
      item.state.static_only || (link_.linker.static_is_global && link_.line.static_option);
  return search(item, archives_only ? Strings{stem + ".a"} : Strings{stem + ".so", stem + ".a"}, {});
}

FileSearch::Found FileSearch::file(const LinkItem& item, const std::string& script) {
  std::string path = in_sysroot(item.name);
  if (item.main_script && !open(path).exists()) {
    if (Found found = search(item, {path}, {}); found.file != nullptr) return found;
  }
  if (!script.empty() && path == item.name) {
    if (!path.starts_with('/')) {
      Strings folders{folder_of(script)};
      if (link_.linker.scripts_see_working_folder) folders.emplace_back();
      Found found = search(item, {path}, folders);
      return found.file != nullptr ? found : Found{path, &FileSet::missing(), found.skipped};
    }
    if (!sysroot_.empty() && is_inside(open(script).real_path, sysroot_)) {
      path = sysroot_ + path;
    }
  }
  return {path, &open(path), {}};
}

/// GNU ld prefers a file that uses the C library, and no other release of a library on the line.
bool FileSearch::suits_line(const Binary& dependency) const {
  const Strings& needed = dependency.dynamic.needed;
  const auto clashes = [&](const std::string& name) {
    const std::size_t suffix = name.find(".so.");
    return suffix != std::string::npos &&
           std::any_of(link_.inputs.begin(), link_.inputs.end(), [&](const LinkInput& input) {
             if (!input.file->is_shared_library() || input.indirect) return false;
             const std::string other = base_name(input.needed_name());
             return other != name && other.starts_with(std::string_view(name).substr(0, suffix + 4));
           });
  };
  const auto is_libc = [](const std::string& name) { return name.starts_with("libc.so"); };
  return needed.empty() || (std::any_of(needed.begin(), needed.end(), is_libc) &&
                            std::none_of(needed.begin(), needed.end(), clashes));
}

FileSearch::Found FileSearch::dependency(const std::string& name, const LinkInput& needed_by) {
  Found found;
  const std::string origin = folder_of(join_path(link_.folder, needed_by.path));
  const auto look_in = [&](const Strings& folders, const std::string& prefix) {
    for (const std::string& folder : folders) {
      const std::string expanded = expand_origin(folder.starts_with('/') ? prefix + folder : folder, origin);
      const std::string path = join_path(expanded, name);
      const File& file = open(path);
      if (!file.is_shared_library() || file.target != link_.target) continue;
      const bool suits = suits_line(*file.binary);
      if (suits || found.file == nullptr) found = {path, &file, {}};
      if (suits) return true;
    }
    return false;
  };
  const auto configured = [&]() -> const Strings& {
    if (!configured_folders_) configured_folders_ = configured_library_folders(files_.root(), sysroot_);
    return *configured_folders_;
  };
  const LinkerLine& line = link_.line;
  const DynamicInfo& info = needed_by.file->binary->dynamic;
  const bool native = link_.target == host_target() || (link_.target.bits == 32 && sysroot_.empty());
  const bool paths_given = !line.dependency_folders.empty() || !line.run_paths.empty();
  const std::string own_path = info.runpath.value_or(info.rpath.value_or(""));
  std::ignore = (name.starts_with('/') && look_in({""}, "")) || look_in(line.dependency_folders, "") ||
                look_in(texts_of(line.run_paths), sysroot_) ||
                (native && !paths_given && look_in(environment_.folders("LD_RUN_PATH"), "")) ||
                (native && look_in(environment_.folders("LD_LIBRARY_PATH"), "")) ||
                (!own_path.empty() && look_in(split(own_path, ':'), sysroot_)) ||
                look_in(configured(), sysroot_) || look_in(built_in_folders(), "");
  return found;
}

}  // namespace linkcheck
