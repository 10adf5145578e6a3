// Only a log shows this fault; its messages are in rules/log/messages/gpu.cpp.
#include "rules/rule.h"

namespace rules {

const Rule kGpuUnavailable{
    "gpu-unavailable", "A rank finds no GPU that it can use.",
    "The job or container was given none, the driver is not working, or there are more ranks than GPUs.",
    "Make `nvidia-smi -L` list the GPUs from inside the job, and start one rank for each.",
    "Reinstalling the toolkit, which holds no driver."};

}  // namespace rules
