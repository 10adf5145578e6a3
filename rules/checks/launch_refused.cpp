// Only a log shows this fault; its messages are in rules/log/messages/launcher.cpp.
#include "rules/rule.h"

namespace rules {

const Rule kLaunchRefused{
    "launch-refused", "The launcher or the scheduler will not start the job as it was asked to.",
    "The job asks for more slots, cores or GPUs than it has, binds ranks to cores that are not its "
    "own, or runs as root.",
    "Make the number of ranks, the host list and the binding fit the allocation.",
    "Passing `--oversubscribe` for a measured run, in which ranks then share cores."};

}  // namespace rules
