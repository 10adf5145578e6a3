// Only a log shows this fault; its messages are in rules/log/messages/crash.cpp and gpu.cpp.
#include "rules/rule.h"

namespace rules {

const Rule kHardwareError{
    "hardware-error", "The kernel or the GPU driver reports faulty memory, a machine check or a lost device.",
    "HPL loads memory, power and cooling harder than most programs, so weak parts fail under it first.",
    "Take the node out of service, and replace the part that the message names.",
    "Repeating the run until it passes."};

}  // namespace rules
