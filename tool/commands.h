// The subcommands. Each returns the exit status, and throws Error if its input cannot be analysed.
#pragma once

#include "tool/arguments/arguments.h"

namespace tool {

int check_command(const Arguments& arguments);
int fix_command(const Arguments& arguments);
int explain_command(const Arguments& arguments);
int init_command(const Arguments& arguments);
int build_command(const Arguments& arguments);
int run_command(const Arguments& arguments);
int image_command(const Arguments& arguments);

}  // namespace tool
