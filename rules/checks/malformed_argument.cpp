// Only a log shows this fault; its messages are in rules/log/messages/linker.cpp and compiler.cpp.
#include "rules/rule.h"

namespace rules {

const Rule kMalformedArgument{
    "malformed-argument", "A word of a command lacks its option, or has the wrong one.",
    "A folder without `-I` and a library name without `-l` are taken for input files. `-L` with a "
    "file after it is accepted, and links nothing.",
    "Write `-I` or `-L` before a folder, `-l` before a library's name, and nothing before a file.",
    "Reinstalling the library that the message names."};

}  // namespace rules
