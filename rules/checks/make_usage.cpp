// Only a log shows this fault; its messages are in rules/log/messages/make.cpp.
#include "rules/rule.h"

namespace rules {

const Rule kMakeUsage{
    "make-usage", "make was run in a way that HPL's makefiles do not support.",
    "They need `arch=NAME` on every command, must be started in the top folder, and run their "
    "startup, refresh and build phases at once under `-j`.",
    "Run `make arch=NAME` in the top folder, without `-j`. After a failed parallel run, start with "
    "`make clean_arch_all arch=NAME`.",
    "Making the missing folders or files by hand."};

}  // namespace rules
