#include "linkcheck/image/start_environment.h"

#include "linkcheck/image/start_script.h"

namespace linkcheck {

void read_enroot_environment(Root& root, Environment& environment) {
  // Its values are not quoted, so one with a stray quote must not swallow the lines below it.
  for (const std::string& line : split(root.read_text("/etc/environment").value_or(""), '\n'))
    follow_start_script(line, root, environment);
}

void read_apptainer_environment(Root& root, Environment& environment) {
  for (const std::string& script : root.glob("/.singularity.d/env/*.sh"))
    follow_start_script(root.read_text(script).value_or(""), root, environment);
}

}  // namespace linkcheck
