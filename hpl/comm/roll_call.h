// Ends a job in which some rank has gone silent, and says which.
//
// When one rank hangs, all the others soon wait, most of them for ranks that are only waiting themselves. So
// a rank whose wait reaches the limit calls on every other. Those that are waiting answer, and those that do
// not answer are the cause.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hpl/comm/communicator.h"
#include "hpl/core/wait.h"

namespace hpl {

/// What each rank said that it was waiting for, if it answered.
using Answers = std::vector<std::optional<Awaited>>;

std::string name_the_cause(const Answers& answers, const std::vector<std::string>& hosts);

/// Holds every wait to wait_limit() while it lives.
class RollCall {
 public:
  /// Collective.
  explicit RollCall(const Communicator& world);

 private:
  void on_long_wait(Awaited what, double seconds);
  void send(int rank, Tag tag, const int* value) const;
  void read_messages(Awaited what);
  [[noreturn]] void call_and_abort(Awaited what);

  Communicator ranks_;
  std::vector<std::string> hosts_;
  Answers answers_;
  int lowest_caller_;
  Resource observer_;
};

}  // namespace hpl
