// What an HPL tree is built from, and which steps of its Make.top `build` takes in its place.
#pragma once

#include <string>

#include "linkcheck/fs/root.h"

namespace tool {

/// The files that a build copies: those in makes/ and in the folders of src/ and testing/, without the
/// objects and shared libraries that an earlier make left there.
linkcheck::Strings sources_of(linkcheck::Root& root, const std::string& top);

/// The leaves, which are the folders such as src/blas that have a makefile in makes/. The one that links xhpl
/// comes last.
linkcheck::Strings leaves_of(linkcheck::Root& root, const std::string& top);

/// A sentence for each recipe of Make.top that does more than set up and make those folders and src/cuda.
linkcheck::Strings steps_left_out(linkcheck::Root& root, const std::string& top);

}  // namespace tool
