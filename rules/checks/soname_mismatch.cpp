#include "rules/checks/checks.h"

namespace rules {

const Rule kSonameMismatch{
    "soname-mismatch", "A link gives a library the name of another version.",
    "Somebody answered a stale soname with `ln -s`. The loader does not compare the names, so the "
    "program starts on an interface that it was not built for.",
    "Remove the link; then relink the program, or install the old runtime.",
    "Trusting it because the program starts."};

bool is_misnamed(const LoadedObject& object) {
  const std::string& soname = object.binary->dynamic.soname;
  const std::size_t stem = object.name.find(".so.");
  if (stem == std::string::npos || soname.compare(0, stem + 4, object.name, 0, stem + 4) != 0) return false;
  return compare_versions(soname.substr(stem + 4), object.name.substr(stem + 4)) != 0;
}

void check_sonames(Replay& replay, Findings& findings) {
  if (replay.load() == nullptr) return;
  const LoadResult& load = *replay.load();
  for (std::size_t index = 1; index < load.objects.size(); ++index) {
    const LoadedObject& object = load.objects[index];
    if (!is_misnamed(object)) continue;
    findings.push_back({.rule = &kSonameMismatch,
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

}  // namespace rules
