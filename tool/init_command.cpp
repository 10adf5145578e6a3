#include "linkcheck/support/error.h"
#include "tool/builder/new_make_arch.h"
#include "tool/commands.h"

namespace tool {

int init_command(const Arguments& arguments) {
  if (!arguments.files.empty()) throw Error(sformat("`{}` is not VAR=value", arguments.files[0]));
  Machine machine(arguments.options);
  return conclude(arguments, write_make_arch(machine, arguments.arch));
}

}  // namespace tool
