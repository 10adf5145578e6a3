#include "tests/support/workspace.h"

#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace tests {

Workspace::Workspace() : environment(Environment::of_this_process()) {
  for (const char* name : {"LIBRARY_PATH", "LD_LIBRARY_PATH", "LD_RUN_PATH", "CPATH", "MKLROOT",
                           "CONDA_PREFIX", "MAKEFLAGS", "MAKELEVEL", "MFLAGS", "CC", "CXX", "NO_COLOR"}) {
    environment.unset(name);
  }
  for (const char* assignment :
       {"LC_ALL=C", "UCX_TLS=posix,self", "OMPI_MCA_btl=self,vader", "OMPI_ALLOW_RUN_AS_ROOT=1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_rmaps_base_oversubscribe=1"}) {
    environment.assign(assignment);
  }
}

void Workspace::write(std::string_view name, std::string_view text) const {
  std::filesystem::create_directories(folder_of(path(name)));
  std::ofstream(path(name), std::ios::binary) << text;
}

bool Workspace::has(std::string_view name) const {
  return std::filesystem::exists(std::filesystem::symlink_status(path(name)));
}

std::string Workspace::snapshot() const {
  return must("find . -printf '%p %y %m %l\\n' | sort; find . -type f -exec sha1sum {} + | sort");
}

Outcome Workspace::run(const Strings& arguments) const {
  return ask({arguments, folder(), environment, std::chrono::minutes(10)});
}

std::string Workspace::must(const std::string& script) const {
  const Outcome outcome = shell(script);
  if (outcome.status != 0)
    throw std::runtime_error(sformat("set-up failed: {}\n{}{}", script, outcome.output, outcome.errors));
  return outcome.output;
}

int setting(std::string_view name, int otherwise) {
  const std::string value = Environment::of_this_process().get(name);
  return value.empty() ? otherwise : static_cast<int>(leading_number(value));
}

}  // namespace tests
