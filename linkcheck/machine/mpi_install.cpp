#include "linkcheck/machine/mpi_install.h"

#include "linkcheck/machine/folders.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

constexpr std::string_view kWrapperNames = "mpicc mpicc.mpich mpicc.openmpi";
constexpr std::string_view kLauncherNames =
    "mpirun mpiexec mpirun.mpich mpirun.openmpi mpiexec.hydra orterun";

/// Launchers and wrappers are told apart by the file behind the links, then by what it mentions.
const Family* family_of_tool(const File& file) {
  const std::string name = base_name(file.real_path);
  if (matches_any("opal_wrapper orterun prterun prte", name)) return family_with_id("openmpi");
  if (name.contains("hydra") || is_pals(file.real_path)) return family_with_id("mpich");
  for (const auto& [text, id] : {std::pair{"MPICH", "mpich"},
                                 {"I_MPI", "mpich"},
                                 {"HYDRA_", "mpich"},
                                 {"OMPI_", "openmpi"},
                                 {"libopen-pal", "openmpi"}}) {
    if (file.bytes.contains(text)) return family_with_id(id);
  }
  return family_hinted_by(file.real_path, Role::Mpi);
}

std::vector<MpiInstall> installs_with_wrappers(Machine& machine) {
  const Options& options = machine.options;
  Strings wrappers;
  if (options.mpi.starts_with('/')) {
    wrappers = {options.mpi, options.mpi + "/mpicc", options.mpi + "/bin/mpicc"};
  } else {
    wrappers = split_blanks(kWrapperNames);
    for (const std::string& prefix : install_prefixes(machine.root(), options, {}))
      wrappers.push_back(prefix + "/bin/mpicc");
    append(wrappers, machine.root().glob("/usr/lib64/*mpi*/bin/mpicc"));
  }
  std::vector<MpiInstall> installs;
  Strings seen;
  for (const std::string& wrapper : wrappers) {
    const std::optional<std::string> path = find_program(wrapper, options.environment);
    if (!path) continue;
    const File& file = machine.files().open(*path);
    // Debian's plain mpicc changes hands when another MPI is installed; its suffixed twin does not.
    MpiInstall* same = find_first(installs, [&](const MpiInstall& other) {
      return seen[static_cast<std::size_t>(&other - installs.data())] == file.real_path;
    });
    if (same != nullptr && wrapper.starts_with("mpicc.")) same->wrapper = wrapper;
    if (same != nullptr || family_of_tool(file) == nullptr) continue;
    seen.push_back(file.real_path);
    installs.push_back({.family = family_of_tool(file), .wrapper = wrapper});
  }
  return installs;
}

std::vector<MpiInstall> installs_in_sysroot(Machine& machine, const std::string& sysroot, Target target) {
  const Strings folders = library_folders(machine.root(), machine.options, sysroot, target, {});
  std::vector<MpiInstall> installs;
  for (const char* pattern : {"/usr/include/*/mpich", "/usr/lib/*/openmpi/include", "/usr/include/*mpi*",
                              "/usr/include", "/usr/local/include", "/opt/*/include"}) {
    for (const std::string& header : glob_under(machine.root(), sysroot, sformat("{}/mpi.h", pattern))) {
      const std::string_view text = machine.files().open(header).bytes;
      MpiInstall install{.family = mpi_family_by_macros(
                             [&](const std::string& macro) { return text.contains("define " + macro); }),
                         .include = folder_of(header)};
      if (install.family == nullptr) continue;
      for (const std::string& folder : folders) {
        for (const std::string& name : split(install.family->link_sets, '|')) {
          const std::string path = sformat("{}/lib{}.so", folder, name);
          const File& file = machine.files().open(path);
          if (install.library.empty() && file.target == target &&
              family_of_file(file, path) == install.family) {
            install.library = path;
          }
        }
      }
      if (!install.library.empty()) installs.push_back(std::move(install));
    }
  }
  return installs;
}

Strings wrapper_words(Machine& machine, const MpiInstall& install, std::string_view patterns) {
  Strings words =
      machine.toolchain.unwrap(Command::parse({{install.wrapper, {}}}, {}, machine.options.environment))
          .wrapper_words;
  std::erase_if(words, [&](const std::string& word) { return !matches_any(patterns, word); });
  return words;
}

}  // namespace

bool is_pals(std::string_view launcher) { return launcher.contains("/pals/"); }

const Family* family_of_wrapper(Machine& machine, const std::string& path) {
  return path.empty() ? nullptr : family_of_tool(machine.files().open(path));
}

std::vector<MpiInstall> find_mpi_installs(Machine& machine, const std::string& sysroot, Target target) {
  std::vector<MpiInstall> installs;
  if (!sysroot.empty()) {
    installs = installs_in_sysroot(machine, sysroot, target);
  } else if (target == host_target()) {
    installs = installs_with_wrappers(machine);
  }
  if (const Family* chosen = family_with_id(machine.options.mpi))
    std::erase_if(installs, [&](const MpiInstall& install) { return install.family != chosen; });
  return installs;
}

Strings mpi_compile_flags(Machine& machine, const MpiInstall& install) {
  return install.wrapper.empty() ? Strings{"-I" + install.include} : wrapper_words(machine, install, "-I*");
}

Strings mpi_link_flags(Machine& machine, const MpiInstall& install) {
  return install.wrapper.empty() ? Strings{install.library}
                                 : wrapper_words(machine, install, "-L* -l* -pthread");
}

std::string wrapper_like(const std::string& tool, const MpiInstall& install) {
  const std::string name = base_name(tool);
  const std::size_t at = install.wrapper.rfind("mpicc");
  if (at == std::string::npos) return install.wrapper;
  const char* sibling = matches_any("mpif* mpiif*", name)               ? "mpifort"
                        : matches_any("*xx* *++* mpiCC* mpiicp*", name) ? "mpicxx"
                                                                        : "mpicc";
  return std::string(install.wrapper).replace(at, std::string_view("mpicc").size(), sibling);
}

std::vector<Launcher> find_launchers(FileSet& files, const Environment& environment,
                                     const std::string& library) {
  Strings folders;
  // As deep as lib/release; the distribution's own launchers are on PATH.
  for (std::string folder = folder_of(library); folders.size() < 3 && folder.size() > 1 && folder != "/usr";
       folder = folder_of(folder)) {
    folders.push_back(folder + "/bin");
  }
  append(folders, environment.folders("PATH"));
  std::vector<Launcher> launchers;
  for (const std::string& folder : folders) {
    for (const std::string& name : split_blanks(kLauncherNames)) {
      const std::string path = join_path(folder, name);
      if (files.root().is_file(path)) launchers.push_back({path, family_of_tool(files.open(path))});
    }
  }
  return launchers;
}

Launcher plain_launcher(FileSet& files, const Environment& environment) {
  const std::vector<Launcher> launchers = find_launchers(files, environment, {});
  const Launcher* plain =
      find_first(launchers, [](const Launcher& launcher) { return base_name(launcher.path) == "mpirun"; });
  return plain != nullptr ? *plain : Launcher();
}

}  // namespace linkcheck
