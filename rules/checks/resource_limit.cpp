// Only a log shows this fault; its messages are in rules/log/messages/limit.cpp.
#include "rules/rule.h"

namespace rules {

const Rule kResourceLimit{
    "resource-limit",
    "The job has run into a limit on open files, locked or shared memory, threads, disk space or time.",
    "The defaults suit a desktop. A job inherits its limits from the scheduler's daemon or the container "
    "runtime, and not from your shell.",
    "Print the limit inside the job, and raise it where it is set.", "Raising it on the login node alone."};

}  // namespace rules
