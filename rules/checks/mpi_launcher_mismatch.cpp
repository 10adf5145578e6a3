#include "linkcheck/machine/mpi_install.h"
#include "linkcheck/replay/mpi_in_use.h"
#include "linkcheck/support/path.h"
#include "rules/checks/checks.h"
#include "rules/fixes/install_advice.h"

namespace rules {

const Rule kMpiLauncherMismatch{
    "mpi-launcher-mismatch",
    "No launcher of the program's MPI family is found, or plain `mpirun` is another family's.",
    "Under a foreign launcher every process is rank 0 of 1. HPL then says that it needs more "
    "processes, once for each.",
    "Start it with the launcher that came with its library.",
    "Shrinking the grid to 1x1, which gives several independent runs that all pass."};

namespace {

/// Hydra starts each node's ranks through a helper, which it looks for beside itself and on PATH.
bool lacks_proxy(FileSet& files, const Launcher& launcher, Strings folders) {
  constexpr std::string_view kProxy = "hydra_pmi_proxy";
  const File& file = files.open(launcher.path);
  if (!file.binary || find_text(file.bytes, kProxy) == std::string_view::npos) return false;
  append(folders, {folder_of(launcher.path), folder_of(file.real_path)});
  return std::ranges::none_of(
      folders, [&](const std::string& folder) { return files.root().is_file(join_path(folder, kProxy)); });
}

}  // namespace

void check_launcher(Replay& replay, Findings& findings) {
  const LoadResult* load = replay.load();
  if (load == nullptr || load->request.binary->kind != BinaryKind::Program ||
      (replay.link() != nullptr && !replay.sysroot().empty())) {
    return;
  }
  const std::vector<MpiLibrary> libraries = mpi_libraries(replay);
  if (libraries.empty()) return;
  const MpiLibrary& library = libraries.front();
  FileSet& files = replay.loader().files();
  const Environment& environment = load->request.environment;
  const std::vector<Launcher> launchers = find_launchers(files, environment, library.path);
  const Launcher* own =
      find_first(launchers, [&](const Launcher& launcher) { return launcher.family == library.family; });
  const Launcher plain = plain_launcher(files, environment);
  const Strings path = environment.folders("PATH");
  const bool broken = own != nullptr && lacks_proxy(files, *own, path);
  if (own != nullptr && !broken && (plain.family == nullptr || plain.family == library.family)) return;

  Finding finding{.rule = &kMpiLauncherMismatch,
                  .severity = Severity::Note,
                  .stage = Stage::Run,
                  .files = {library.path},
                  .subject = std::string(library.family->id)};
  const bool has_srun = std::any_of(path.begin(), path.end(), [&](const std::string& folder) {
    return files.root().exists(folder + "/srun");
  });
  if (broken) {
    finding.message = sformat("{} cannot start ranks, since hydra_pmi_proxy is not installed", own->path);
    finding.advice = has_srun ? "start it with srun" : "install hydra_pmi_proxy beside it, from the same MPI";
    if (!has_srun) finding.severity = Severity::Error;
  } else if (own != nullptr) {
    finding.message =
        sformat("plain `mpirun` is {}'s, but the program uses {}", plain.family->name, library.family->name);
    finding.advice = "start it with " + own->path;
    finding.files.push_back(own->path);
  } else {
    finding.message =
        sformat("the program uses {}, whose launcher is not found{}", library.family->name,
                plain.family != nullptr ? sformat("; `mpirun` is {}'s", plain.family->name) : "");
    finding.advice = has_srun ? "start it with srun"
                              : how_to_install_runtime(replay, *library.family, base_name(library.path));
    if (!has_srun && find_first(launchers, [](const Launcher& launcher) {
                       return launcher.family == nullptr;
                     }) == nullptr) {
      finding.severity = Severity::Error;
    }
  }
  findings.push_back(std::move(finding));
}

}  // namespace rules
