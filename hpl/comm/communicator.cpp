#include "hpl/comm/communicator.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <utility>

#include "hpl/core/wait.h"
#include "hpl/cpu/host.h"

namespace hpl {
namespace {

bool is_complete(MPI_Request& request) {
  int done = 0;
  HPL_MPI(MPI_Test, &request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

void complete(MPI_Request& request) {
  wait_until(Awaited::kRanks, [&] { return is_complete(request); });
}

void complete(MPI_Request& request, Awaited what, const std::function<void()>& while_idle) {
  // One test may take a message in without completing its request.
  constexpr int kTestsWhenIdle = 16;
  wait_until(what, [&] {
    for (int tests = 0; tests < kTestsWhenIdle; ++tests) {
      if (is_complete(request)) return true;
    }
    while_idle();
    return false;
  });
}

[[noreturn]] void abort_on_uncaught_exception() {
  try {
    if (const std::exception_ptr uncaught = std::current_exception()) std::rethrow_exception(uncaught);
  } catch (const std::exception& error) {
    abort_job(error.what());
  }
  abort_job("the program was terminated");
}

}  // namespace

void abort_job(const std::string& message) {
  std::fprintf(stderr, "HPL ERROR: %s\n", message.c_str());
  sleep(1);  // MPICH's launcher drops output that it has not yet passed on.
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::_Exit(EXIT_FAILURE);
}

void check_mpi(int status, const char* call) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw std::runtime_error(std::string(call) + " failed: " + text);
}

MpiSession::MpiSession(int& argc, char**& argv) {
  const Resource deadline = set_deadline("MPI has not started on " + host::name());
  int provided = 0;
  HPL_MPI(MPI_Init_thread, &argc, &argv, MPI_THREAD_FUNNELED, &provided);
  HPL_MPI(MPI_Comm_set_errhandler, MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  std::set_terminate(abort_on_uncaught_exception);
}

MpiSession::~MpiSession() {
  const Resource deadline = set_deadline("MPI has not ended on " + host::name());
  MPI_Finalize();
}

std::string MpiSession::library() {
  char text[MPI_MAX_LIBRARY_VERSION_STRING] = "";
  int length = 0;
  HPL_MPI(MPI_Get_library_version, text, &length);
  std::string line;
  for (const char* c = text; *c != '\0' && *c != '\n' && *c != ','; ++c) {
    const bool blank = *c == ' ' || *c == '\t';
    if (!blank || (!line.empty() && line.back() != ' ')) line += blank ? ' ' : *c;
  }
  return line;
}

Communicator::Communicator(MPI_Comm handle) : handle_(handle) {
  HPL_MPI(MPI_Comm_rank, handle_, &rank_);
  HPL_MPI(MPI_Comm_size, handle_, &size_);
}

Communicator::Communicator(Communicator&& other) noexcept
    : handle_(std::exchange(other.handle_, MPI_COMM_NULL)), rank_(other.rank_), size_(other.size_) {}

Communicator::~Communicator() {
  if (handle_ != MPI_COMM_NULL && handle_ != MPI_COMM_WORLD) MPI_Comm_free(&handle_);
}

Communicator Communicator::split(int group, int key) const {
  barrier();  // A split cannot be polled, so any wait for a rank is done first.
  MPI_Comm part = MPI_COMM_NULL;
  HPL_MPI(MPI_Comm_split, handle_, group, key, &part);
  return Communicator(part);
}

Communicator Communicator::node() const {
  barrier();
  MPI_Comm part = MPI_COMM_NULL;
  HPL_MPI(MPI_Comm_split_type, handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part);
  return Communicator(part);
}

void Communicator::exchange(Tag tag, Bytes outgoing, Bytes incoming) const {
  MPI_Request receipt = MPI_REQUEST_NULL;
  MPI_Request dispatch = MPI_REQUEST_NULL;
  HPL_MPI(MPI_Irecv, incoming.data, static_cast<int>(incoming.size), MPI_BYTE, incoming.peer,
          static_cast<int>(tag), handle_, &receipt);
  HPL_MPI(MPI_Isend, outgoing.data, static_cast<int>(outgoing.size), MPI_BYTE, outgoing.peer,
          static_cast<int>(tag), handle_, &dispatch);
  complete(receipt);
  complete(dispatch);
}

void Communicator::barrier() const {
  MPI_Request request = MPI_REQUEST_NULL;
  HPL_MPI(MPI_Ibarrier, handle_, &request);
  complete(request);
}

void Communicator::sleeping_barrier() const {
  MPI_Request request = MPI_REQUEST_NULL;
  HPL_MPI(MPI_Ibarrier, handle_, &request);
  complete(request, Awaited::kEndOfTests, [] { usleep(1000); });
}

void Communicator::broadcast(std::string& text, int root) const {
  text.resize(static_cast<std::size_t>(max(rank_ == root ? static_cast<double>(text.size()) : 0)));
  MPI_Request request = MPI_REQUEST_NULL;
  HPL_MPI(MPI_Ibcast, text.data(), static_cast<int>(text.size()), MPI_CHAR, root, handle_, &request);
  complete(request);
}

void Communicator::broadcast(std::vector<int>& values, int root,
                             const std::function<void()>& while_idle) const {
  MPI_Request request = MPI_REQUEST_NULL;
  HPL_MPI(MPI_Ibcast, values.data(), static_cast<int>(values.size()), MPI_INT, root, handle_, &request);
  complete(request, Awaited::kRanks, [&] {
    if (rank_ != root) while_idle();
  });
}

void Communicator::gather_all(const void* mine, std::size_t size, void* all) const {
  MPI_Request request = MPI_REQUEST_NULL;
  HPL_MPI(MPI_Iallgather, mine, static_cast<int>(size), MPI_BYTE, all, static_cast<int>(size), MPI_BYTE,
          handle_, &request);
  complete(request);
}

std::vector<int> Communicator::gather_all(int value) const {
  std::vector<int> values(static_cast<std::size_t>(size_));
  gather_all(&value, sizeof value, values.data());
  return values;
}

std::vector<std::string> Communicator::gather_all(const std::string& text) const {
  std::string padded = text;
  padded.resize(static_cast<std::size_t>(max(static_cast<double>(text.size()))) + 1);
  std::string all(padded.size() * size_, '\0');
  gather_all(padded.data(), padded.size(), all.data());
  std::vector<std::string> texts(static_cast<std::size_t>(size_));
  for (int rank = 0; rank < size_; ++rank) texts[rank] = &all[rank * padded.size()];
  return texts;
}

std::string Communicator::first_error(const std::function<void()>& step) const {
  std::string error;
  try {
    step();
  } catch (const std::exception& failure) {
    error = failure.what();
  }
  const auto first_failed = static_cast<int>(min(error.empty() ? size_ : rank_));
  if (first_failed < size_) broadcast(error, first_failed);
  return error;
}

void Communicator::reduce(double* values, std::size_t count, MPI_Op operation) const {
  if (size_ == 1 || count == 0) return;
  MPI_Request request = MPI_REQUEST_NULL;
  HPL_MPI(MPI_Iallreduce, MPI_IN_PLACE, values, static_cast<int>(count), MPI_DOUBLE, operation, handle_,
          &request);
  complete(request);
}

double Communicator::reduce(double value, MPI_Op operation) const {
  reduce(&value, 1, operation);
  return value;
}

}  // namespace hpl
