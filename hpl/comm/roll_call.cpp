#include "hpl/comm/roll_call.h"

#include <unistd.h>

#include <algorithm>

#include "hpl/core/format.h"
#include "hpl/cpu/host.h"

namespace hpl {
namespace {

constexpr int kSecondsToAnswer = 3;
/// How long a rank leaves the report to another that is calling too.
constexpr int kSecondsToDefer = 4 * kSecondsToAnswer;
/// A message is sent from here, for it may outlive any function. The index is an Awaited.
constexpr int kCodes[] = {0, 1, 2};

/// Such as "rank 3 on n1, rank 9 on n2"; empty if no rank gave that answer.
std::string list_ranks(const Answers& answers, std::optional<Awaited> answer,
                       const std::vector<std::string>& hosts) {
  constexpr int kMostNamed = 16;
  std::string list;
  int count = 0;
  for (std::size_t rank = 0; rank < answers.size(); ++rank) {
    if (answers[rank] != answer || ++count > kMostNamed) continue;
    list += format("%srank %zu on %s", count > 1 ? ", " : "", rank, hosts[rank].c_str());
  }
  return count > kMostNamed ? list + format(" and %d more", count - kMostNamed) : list;
}

}  // namespace

std::string name_the_cause(const Answers& answers, const std::vector<std::string>& hosts) {
  if (const std::string silent = list_ranks(answers, std::nullopt, hosts); !silent.empty()) {
    return "there is no answer from " + silent;
  }
  if (const std::string stuck = list_ranks(answers, Awaited::kDevice, hosts); !stuck.empty()) {
    return "every rank answers, but work on the GPU does not end for " + stuck;
  }
  return "every rank is waiting for another, so the network has lost a message";
}

RollCall::RollCall(const Communicator& world)
    : ranks_(world.split(0, world.rank())),
      hosts_(ranks_.gather_all(host::name())),
      answers_(hosts_.size()),
      lowest_caller_(ranks_.size()),
      observer_(observe_waits([this](Awaited what, double seconds) { on_long_wait(what, seconds); })) {}

void RollCall::on_long_wait(Awaited what, double seconds) {
  read_messages(what);
  const bool was_called = lowest_caller_ < ranks_.size();
  if (what != Awaited::kEndOfTests && seconds - (was_called ? kSecondsToDefer : 0) >= wait_limit())
    call_and_abort(what);
}

void RollCall::send(int rank, Tag tag, const int* value) const {
  MPI_Request request = MPI_REQUEST_NULL;
  HPL_MPI(MPI_Isend, value, 1, MPI_INT, rank, static_cast<int>(tag), ranks_.handle(), &request);
  HPL_MPI(MPI_Request_free, &request);
}

void RollCall::read_messages(Awaited what) {
  // One probe may take a message in without showing it.
  constexpr int kProbesWhenIdle = 16;
  for (int misses = 0; misses < kProbesWhenIdle; ++misses) {
    int arrived = 0;
    MPI_Status status;
    HPL_MPI(MPI_Iprobe, MPI_ANY_SOURCE, MPI_ANY_TAG, ranks_.handle(), &arrived, &status);
    if (!arrived) continue;
    misses = 0;
    int code = 0;
    HPL_MPI(MPI_Recv, &code, 1, MPI_INT, status.MPI_SOURCE, status.MPI_TAG, ranks_.handle(),
            MPI_STATUS_IGNORE);
    answers_[status.MPI_SOURCE] = static_cast<Awaited>(code);
    if (status.MPI_TAG != static_cast<int>(Tag::kCall)) continue;
    lowest_caller_ = std::min(lowest_caller_, status.MPI_SOURCE);
    send(status.MPI_SOURCE, Tag::kAnswer, &kCodes[static_cast<int>(what)]);
  }
}

void RollCall::call_and_abort(Awaited what) {
  const auto listen_for = [&](int seconds) {
    for (const double end = MPI_Wtime() + seconds; MPI_Wtime() < end; usleep(1000)) read_messages(what);
  };
  const int me = ranks_.rank();
  answers_[me] = what;
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    if (rank != me) send(rank, Tag::kCall, &kCodes[static_cast<int>(what)]);
  }
  listen_for(kSecondsToAnswer);
  if (lowest_caller_ < me) listen_for(kSecondsToDefer);
  abort_job(format("after a wait of %d s, %s. If the job is only slow, raise --timeout", wait_limit(),
                   name_the_cause(answers_, hosts_).c_str()));
}

}  // namespace hpl
