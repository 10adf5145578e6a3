#include "linkcheck/machine/modules.h"

#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

struct ModuleFile {
  std::string name;
  std::string text;
};

/// Sites write OpenBLAS/0.3.27, mpi/openmpi-x86_64, openmpi4/4.1.5 and openblas-0.3.21-gcc-12.2.0-abcdefg.
bool has_module_name(const std::string& module, std::string_view names) {
  return std::ranges::any_of(split_blanks(names), [&](const std::string& name) {
    return matches_any(
        sformat("*/{0}/* */{0}[0-9]/* */{0}-[0-9]* */{0}-x86_64/ */{0}-aarch64/ */{0}-ppc64le/", name),
        '/' + to_lower(module) + '/');
  });
}

std::vector<ModuleFile> module_files(Root& root, const std::string& folder, std::string_view names) {
  std::vector<ModuleFile> modules;
  for (const char* pattern : {"/*", "/*/*", "/*/*/*"}) {
    for (const std::string& path : glob_under(root, folder, pattern)) {
      const bool is_lua = path.ends_with(".lua");
      const std::string name = path.substr(folder.size() + 1, path.size() - folder.size() - (is_lua ? 5 : 1));
      if (!has_module_name(name, names) || matches_any(".* */.* */default", name) || !root.is_file(path))
        continue;
      std::string text = root.read_text(path).value_or("");
      if (is_lua || text.starts_with("#%Module")) modules.push_back({name, std::move(text)});
    }
  }
  return modules;
}

/// Looks in every absolute path that the module's file mentions.
bool holds_library(Root& root, const ModuleFile& module, const std::string& file) {
  std::string text = module.text;
  std::ranges::replace_if(text, [](char c) { return std::string_view("\"'{}(),:").contains(c); }, ' ');
  return std::ranges::any_of(split_blanks(text), [&](const std::string& word) {
    return word.starts_with('/') &&
           std::ranges::any_of(Strings{"", "/lib", "/lib64"}, [&](const auto& below) {
             return root.is_file(sformat("{}{}/{}", word, below, file));
           });
  });
}

}  // namespace

Strings loadable_modules(Root& root, const Environment& environment, std::string_view names,
                         const std::string& file) {
  if (names.empty()) return {};
  const Strings loaded = environment.folders("LOADEDMODULES");
  Strings named;
  Strings holders;
  for (const std::string& folder : environment.folders("MODULEPATH")) {
    if (!folder.starts_with('/')) continue;
    for (const ModuleFile& module : module_files(root, tidy_path(folder), names)) {
      if (contains(loaded, module.name)) continue;
      add_once(named, module.name);
      if (!file.empty() && holds_library(root, module, file)) add_once(holders, module.name);
    }
  }
  return holders.empty() ? named : holders;
}

}  // namespace linkcheck
