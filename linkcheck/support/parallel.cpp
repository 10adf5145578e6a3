#include "linkcheck/support/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "linkcheck/support/process.h"

namespace linkcheck {

std::size_t worker_count() {
  // Each worker maps its own copy of the common libraries, and all wait for one address space.
  constexpr int kMostWorkers = 8;
  static const int count = [] {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : kMostWorkers;
  }();
  return static_cast<std::size_t>(std::min(count, kMostWorkers));
}

void in_parallel(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work,
                 std::size_t workers) {
  std::atomic<std::size_t> next = 0;
  std::mutex guard;
  std::map<std::size_t, std::exception_ptr> failures;
  const auto serve = [&](std::size_t worker) {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        throw_if_interrupted();
        work(index, worker);
      } catch (...) {
        next = count;
        const std::lock_guard lock(guard);
        failures[index] = std::current_exception();
      }
    }
  };
  {
    std::vector<std::jthread> threads;
    for (std::size_t worker = 1; worker < std::min(count, workers); ++worker)
      threads.emplace_back(serve, worker);
    serve(0);
  }
  if (!failures.empty()) std::rethrow_exception(failures.begin()->second);
}

}  // namespace linkcheck
