// Learns what many sources need and define, in a small part of the time that compiling each would take.
#pragma once

#include <set>
#include <vector>

#include "linkcheck/driver/preprocess.h"

namespace linkcheck {

struct UnitySource {
  /// Its paths must be absolute, and it must have no source and no output.
  Command compiler;
  std::string path;
  /// Sources share an object only if they have the same destination, such as one archive.
  std::string destination;
  /// Has it compiled by itself, with exactly its own flags.
  bool alone = false;
};

/// Sources, by their index, and the one object that holds them all.
struct UnityObject {
  std::vector<std::size_t> sources;
  std::string path;
};

struct UnityFailure {
  std::size_t source = 0;
  Outcome outcome;
};

/// A source is in neither list if too many others have failed.
struct UnityBuild {
  std::vector<UnityObject> objects;
  std::vector<UnityFailure> failures;
};

/// The objects lie in the toolchain's scratch folder. Flags that the compiler rejects are left out.
UnityBuild compile_together(Toolchain& toolchain, const std::vector<UnitySource>& sources);

}  // namespace linkcheck
