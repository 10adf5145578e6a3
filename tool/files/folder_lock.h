#pragma once

#include <fcntl.h>
#include <sys/file.h>

#include <string>

#include "linkcheck/support/descriptor.h"
#include "linkcheck/support/process.h"
#include "tool/report/terminal.h"

namespace tool {

/// Makes a second hpl-doctor wait until the first is done with a folder. It leaves no file, and a killed
/// process holds nothing. File systems without locks go without.
class FolderLock {
 public:
  explicit FolderLock(const std::string& folder)
      : folder_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (flock(folder_.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
    show_progress("waiting for another hpl-doctor in " + folder);
    flock(folder_.get(), LOCK_EX);
    linkcheck::throw_if_interrupted();
  }

 private:
  linkcheck::Descriptor folder_;
};

}  // namespace tool
