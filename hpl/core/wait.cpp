#include "hpl/core/wait.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <thread>
#include <utility>

namespace hpl {
namespace {

int limit_seconds = 600;
std::list<std::function<void(Awaited, double)>> observers;

}  // namespace

void set_wait_limit(int seconds) { limit_seconds = seconds; }
int wait_limit() { return limit_seconds; }

void wait_until(Awaited what, const std::function<bool()>& is_over) {
  using Clock = std::chrono::steady_clock;
  // Most waits are for a pivot, and are too short for a call into the kernel to pay.
  constexpr auto kSpin = std::chrono::microseconds(50);
  constexpr double kSecondsBetweenReports = 0.1;
  // A job that the batch system suspended has not been waiting all that time.
  constexpr double kLongestGap = 1;

  const Clock::time_point start = Clock::now();
  Clock::time_point reported = start;
  for (double seconds = 0; !is_over();) {
    const Clock::time_point now = Clock::now();
    if (now - start > kSpin) sched_yield();
    const double gap = std::chrono::duration<double>(now - reported).count();
    if (gap < kSecondsBetweenReports) continue;
    reported = now;
    seconds += std::min(gap, kLongestGap);
    for (const auto& observer : observers) observer(what, seconds);
  }
}

Resource observe_waits(std::function<void(Awaited, double)> observer) {
  const auto place = observers.insert(observers.end(), std::move(observer));
  return {&*place, [place](void*) { observers.erase(place); }};
}

Resource set_deadline(const std::string& complaint) {
  // A large job can take minutes to connect, however soon it must answer later.
  const int seconds = std::max(limit_seconds, 600);
  const auto met = std::make_shared<std::atomic<bool>>(false);
  std::thread([=] {
    // A second at a time, so that the suspension of a job counts as one.
    for (int waited = 0; waited < seconds; ++waited) {
      sleep(1);
      if (*met) return;
    }
    std::fprintf(stderr, "HPL ERROR: after %d s, %s\n", seconds, complaint.c_str());
    std::_Exit(EXIT_FAILURE);
  }).detach();
  return {met.get(), [met](void*) { *met = true; }};
}

}  // namespace hpl
