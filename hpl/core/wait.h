// How the solver waits for other ranks and for its device. Wherever it can, it polls and does not block in a
// library, so that a long wait can be noticed and ended.

#pragma once

#include <functional>
#include <string>

#include "hpl/core/backend.h"

namespace hpl {

/// In seconds, for the whole process.
void set_wait_limit(int seconds);
int wait_limit();

enum class Awaited {
  kRanks,
  kDevice,
  kEndOfTests,  ///< By a rank that the grid does not use. That may take any time.
};

void wait_until(Awaited what, const std::function<bool()>& is_over);

/// While the result lives, `observer` is told ten times a second of any wait that lasts. Only the main thread
/// waits.
Resource observe_waits(std::function<void(Awaited what, double seconds)> observer);

/// For a call that connects or disconnects the ranks, and cannot be polled. Ends the process unless the
/// result is destroyed in time; the launcher then ends the other ranks.
Resource set_deadline(const std::string& complaint);

}  // namespace hpl
