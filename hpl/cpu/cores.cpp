#include "hpl/cpu/cores.h"

#include <dirent.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iterator>
#include <stdexcept>

#include "hpl/core/file.h"
#include "hpl/core/format.h"

namespace hpl {
namespace {

/// One cpu_set_t is too small for the largest machines.
using Mask = std::array<cpu_set_t, 8>;
constexpr int kMostCores = sizeof(Mask) * 8;

}  // namespace

std::optional<Cores> parse_cores(const std::string& text) {
  Cores cores;
  const char* next = text.c_str();
  const auto take_number = [&]() -> long {
    char* end = nullptr;
    if (*next < '0' || *next > '9') return -1;
    const long number = std::strtol(next, &end, 10);
    next = end;
    return number;
  };
  const auto take = [&](char mark) {
    const bool found = *next == mark;
    next += found ? 1 : 0;
    return found;
  };
  do {
    const long first = take_number();
    const long last = take('-') ? take_number() : first;
    if (first < 0 || last < first || last >= kMostCores) return {};
    for (long core = first; core <= last; ++core) cores.insert(static_cast<int>(core));
  } while (take(','));
  if (*next != '\0') return {};
  return cores;
}

std::string list_cores(const Cores& cores) {
  std::string text;
  for (const int core : cores) {
    if (cores.count(core - 1) == 0) {
      text += format("%s%d", text.empty() ? "" : ",", core);
    } else if (cores.count(core + 1) == 0) {
      text += format("-%d", core);
    }
  }
  return text;
}

Cores allowed_cores() {
  Mask mask{};
  sched_getaffinity(0, sizeof mask, mask.data());
  Cores cores;
  for (int core = 0; core < kMostCores; ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.insert(core);
  }
  return cores;
}

void bind_to(const Cores& cores) {
  Mask mask{};
  for (const int core : cores) CPU_SET_S(core, sizeof mask, mask.data());
  if (sched_setaffinity(0, sizeof mask, mask.data()) != 0) {
    throw std::runtime_error("cannot bind to cores " + list_cores(cores) + ": this job has none of them");
  }
  // The BLAS and the GPU's driver have started threads of their own by now.
  const std::unique_ptr<DIR, int (*)(DIR*)> threads(opendir("/proc/self/task"), closedir);
  while (const dirent* const thread = threads ? readdir(threads.get()) : nullptr) {
    sched_setaffinity(static_cast<pid_t>(std::strtol(thread->d_name, nullptr, 10)), sizeof mask, mask.data());
  }
}

Cores cores_near(const std::string& bus_id) {
  return parse_cores(find_entry("/sys/bus/pci/devices/" + bus_id + "/local_cpulist", "")).value_or(Cores());
}

Cores common_cores(const Cores& a, const Cores& b) {
  Cores common;
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::inserter(common, common.end()));
  return common;
}

}  // namespace hpl
