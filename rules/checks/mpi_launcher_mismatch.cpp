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
  if (own != nullptr && (plain.family == nullptr || plain.family == library.family)) return;

  Finding finding{.rule = &kMpiLauncherMismatch,
                  .severity = Severity::Note,
                  .stage = Stage::Run,
                  .files = {library.path},
                  .subject = std::string(library.family->id)};
  const Strings path = environment.folders("PATH");
  const bool has_srun = std::any_of(path.begin(), path.end(), [&](const std::string& folder) {
    return files.root().exists(folder + "/srun");
  });
  if (own != nullptr) {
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
