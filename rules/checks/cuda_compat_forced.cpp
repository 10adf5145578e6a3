#include "rules/checks/checks.h"

namespace rules {

const Rule kCudaCompatForced{
    "cuda-compat-forced",
    "A forward-compatibility libcuda always shadows the node's driver, even a newer one.",
    "cuda-compat lets a new toolkit run on an older driver. On a newer driver it fails with error 803.",
    "Put the compat folder on the path only where the driver is older; the NVIDIA container runtime does "
    "that by itself.",
    "Downgrading the node's driver."};

Finding forced_compat_libcuda(const std::string& version, const std::string& driver) {
  return {.rule = &kCudaCompatForced,
          .severity = driver.empty() ? Severity::Warning : Severity::Error,
          .message = sformat("the compat libcuda {} always shadows the node's driver{}", version,
                             driver.empty() ? ", even a newer one" : ", which is " + driver),
          .advice = "enable it only on nodes whose driver is older, and of a branch that it supports"};
}

}  // namespace rules
