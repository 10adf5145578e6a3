#include "linkcheck/replay/mpi_in_use.h"

namespace linkcheck {

std::vector<MpiLibrary> mpi_libraries(Replay& replay) {
  std::vector<MpiLibrary> libraries;
  const auto add = [&](const File* file, const std::string& path, Span span) {
    const Family* family =
        file != nullptr && file->defines("PMPI_Init") ? family_of_file(*file, path) : nullptr;
    if (family != nullptr && family->role == Role::Mpi) {
      libraries.push_back(
          {path, family, span || replay.command() == nullptr ? span : replay.command()->tool.span});
    }
  };
  const LinkInput* linked = replay.link() != nullptr ? replay.link()->provider_of("MPI_Finalize") : nullptr;
  if (linked != nullptr && linked->file->archive) add(linked->file, linked->path, linked->item.span);
  for (std::size_t index = 1; replay.load() != nullptr && index < replay.load()->objects.size(); ++index) {
    add(replay.load()->objects[index].file, replay.load()->objects[index].path, replay.origin_of(index));
  }
  return libraries;
}

}  // namespace linkcheck
