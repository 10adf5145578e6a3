#include "hpl/comm/communicator.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <utility>

#include "hpl/core/optional_symbol.h"

namespace hpl {
namespace {

void complete(MPI_Request& request, const std::function<void()>& while_idle) {
  // One test may take a message in without completing its request.
  constexpr int kTestsWhenIdle = 16;
  for (;; while_idle()) {
    for (int tests = 0, done = 0; tests < kTestsWhenIdle; ++tests) {
      HPL_MPI(MPI_Test, &request, &done, MPI_STATUS_IGNORE);
      if (done) return;
    }
  }
}

[[noreturn]] void abort_all_ranks() {
  try {
    if (const std::exception_ptr uncaught = std::current_exception()) std::rethrow_exception(uncaught);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "HPL ERROR: %s\n", error.what());
  }
  sleep(1);  // MPICH's launcher drops output that it has not yet passed on.
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

void check_mpi(int status, const char* call) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw std::runtime_error(std::string(call) + " failed: " + text);
}

MpiSession::MpiSession(int& argc, char**& argv) {
  int provided = 0;
  HPL_MPI(MPI_Init_thread, &argc, &argv, MPI_THREAD_FUNNELED, &provided);
  HPL_MPI(MPI_Comm_set_errhandler, MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  std::set_terminate(abort_all_ranks);
}

MpiSession::~MpiSession() { MPI_Finalize(); }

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

bool MpiSession::accepts_device_memory() {
  const auto query = optional_symbol<int()>("MPIX_Query_cuda_support");
  // Open MPI 4 answers for its build, even when this setting has turned the support off.
  const bool* const enabled = optional_symbol<const bool>("opal_cuda_support");
  return query != nullptr && query() == 1 && (enabled == nullptr || *enabled);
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
  MPI_Comm part = MPI_COMM_NULL;
  HPL_MPI(MPI_Comm_split, handle_, group, key, &part);
  return Communicator(part);
}

Communicator Communicator::node() const {
  MPI_Comm part = MPI_COMM_NULL;
  HPL_MPI(MPI_Comm_split_type, handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part);
  return Communicator(part);
}

void Communicator::barrier() const { HPL_MPI(MPI_Barrier, handle_); }

void Communicator::sleeping_barrier() const {
  MPI_Request request = MPI_REQUEST_NULL;
  HPL_MPI(MPI_Ibarrier, handle_, &request);
  complete(request, [] { usleep(1000); });
}

void Communicator::broadcast(std::string& text, int root) const {
  int length = static_cast<int>(text.size());
  HPL_MPI(MPI_Bcast, &length, 1, MPI_INT, root, handle_);
  text.resize(static_cast<std::size_t>(length));
  HPL_MPI(MPI_Bcast, text.data(), length, MPI_CHAR, root, handle_);
}

void Communicator::broadcast(std::vector<int>& values, int root,
                             const std::function<void()>& while_idle) const {
  MPI_Request request = MPI_REQUEST_NULL;
  HPL_MPI(MPI_Ibcast, values.data(), static_cast<int>(values.size()), MPI_INT, root, handle_, &request);
  complete(request, [&] {
    if (rank_ != root) while_idle();
  });
}

std::vector<int> Communicator::gather_all(int value) const {
  std::vector<int> values(static_cast<std::size_t>(size_));
  HPL_MPI(MPI_Allgather, &value, 1, MPI_INT, values.data(), 1, MPI_INT, handle_);
  return values;
}

void Communicator::reduce(double* values, std::size_t count, MPI_Op operation) const {
  HPL_MPI(MPI_Allreduce, MPI_IN_PLACE, values, static_cast<int>(count), MPI_DOUBLE, operation, handle_);
}

double Communicator::reduce(double value, MPI_Op operation) const {
  reduce(&value, 1, operation);
  return value;
}

}  // namespace hpl
