// What a tree's Make.top does, and how much of that `build` does in its place.
#pragma once

#include <string>

#include "linkcheck/fs/root.h"

namespace tool {

/// The folders, such as src/blas, that have a makefile in makes/. The one that links comes last.
linkcheck::Strings leaves_of(linkcheck::Root& root, const std::string& top);

/// A sentence for each recipe of Make.top that does more than set up and make those folders and src/cuda.
linkcheck::Strings steps_left_out(linkcheck::Root& root, const std::string& top);

}  // namespace tool
