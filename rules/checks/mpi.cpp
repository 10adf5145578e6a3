// Parts of two MPI families in one program, or between the program and its launcher.
#include "rules/checks/mpi_in_use.h"
#include "rules/stack/choice.h"

namespace rules {
namespace {

constexpr std::array kMixedTexts{
    RuleText{"mixed-mpi", "Headers, objects or libraries of two MPI families meet in one program.",
             "MPICH's handles are numbers and Open MPI's are addresses. Objects compiled for MPICH link with "
             "Open MPI without complaint, and crash in their first call.",
             "Take the wrapper, the headers and the library from one MPI, and compile everything again.",
             "Relinking without recompiling."}};

constexpr std::array kLauncherTexts{
    RuleText{"mpi-launcher-mismatch",
             "No launcher of the program's MPI family is found, or plain `mpirun` is another family's.",
             "Under a foreign launcher every process is rank 0 of 1. HPL then says that it needs more "
             "processes, once for each.",
             "Start it with the launcher that came with its library.",
             "Shrinking the grid to 1x1, which gives several independent runs that all pass."}};

/// The family that the program's own code was compiled for, where that can be told.
const Family* compiled_for(Replay& replay) {
  if (replay.hpl() != nullptr) {
    const Preprocessed& source = replay.hpl()->probe();
    return source.defines("OPEN_MPI")                                   ? family_with_id("openmpi")
           : source.defines("MPICH_VERSION") || source.defines("MPICH") ? family_with_id("mpich")
                                                                        : nullptr;
  }
  const auto uses = [&](std::string_view name) {
    const LinkSymbol* symbol = replay.link() != nullptr ? replay.link()->symbols.find(name) : nullptr;
    if (replay.link() != nullptr) return symbol != nullptr && symbol->first_object_user != kNobody;
    return find_first(replay.load()->request.binary->symbols(),
                      [&](const Symbol& import) { return import.name == name; }) != nullptr;
  };
  if (uses("ompi_mpi_comm_world")) return family_with_id("openmpi");
  // A program that starts MPI and asks for its rank names MPI_COMM_WORLD, and under Open MPI that leaves a
  // symbol.
  const bool names_world = (uses("MPI_Init") || uses("MPI_Init_thread")) && uses("MPI_Comm_rank") &&
                           !uses("MPI_Comm_f2c") && !uses("MPI_Comm_get_parent") &&
                           !uses("ompi_mpi_comm_self");
  return names_world ? family_with_id("mpich") : nullptr;
}

void check_mixture(Replay& replay, Findings& findings) {
  const std::vector<MpiLibrary> libraries = mpi_libraries(replay);
  if (libraries.empty()) return;
  const Family* compiled = compiled_for(replay);
  const Family* wanted = compiled != nullptr ? compiled : libraries[0].family;
  const MpiLibrary* other =
      find_first(libraries, [&](const MpiLibrary& library) { return library.family != wanted; });
  if (other == nullptr) return;
  Finding finding{.rule = "mixed-mpi",
                  .stage = Stage::Run,
                  .span = other->span,
                  .advice = "compile and link everything with one MPI",
                  .blame = other->span};
  finding.message = compiled != nullptr
                        ? sformat("the program is compiled for {}, but gets {} from {}", compiled->name,
                                  other->family->name, other->path)
                        : sformat("both {} and {} are loaded", wanted->name, other->family->name);
  for (const MpiLibrary& library : libraries) finding.files.push_back(library.path);
  if (replay.link() != nullptr) {
    finding.candidates = [&replay] {
      Fixes fixes = mpi_replacements(replay);
      if (replay.hpl() == nullptr) {  // The objects have chosen already.
        for (Fix& fix : fixes) fix.needs_option.clear();
      }
      return fixes;
    };
  }
  findings.push_back(std::move(finding));
}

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

  Finding finding{.rule = "mpi-launcher-mismatch",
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
    finding.advice = has_srun ? "start it with srun" : install_advice(*library.family);
    if (!has_srun && find_first(launchers, [](const Launcher& launcher) {
                       return launcher.family == nullptr;
                     }) == nullptr) {
      finding.severity = Severity::Error;
    }
  }
  findings.push_back(std::move(finding));
}

}  // namespace

extern const RuleFamily kMixedMpi{check_mixture, kMixedTexts};
extern const RuleFamily kMpiLauncher{check_launcher, kLauncherTexts};

}  // namespace rules
