// The solver's use of MPI for data on the host. Every call is checked, and throws on failure. Every wait goes
// through wait_until.

#pragma once

#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include <mpi.h>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace hpl {

void check_mpi(int status, const char* call);
#define HPL_MPI(function, ...) ::hpl::check_mpi(function(__VA_ARGS__), #function)

/// Prints the message as an error, and ends every rank.
[[noreturn]] void abort_job(const std::string& message);

/// MPI is usable while one of these lives.
///
/// An exception that nobody catches is printed and ends every rank. That is the way to fail on one rank
/// alone: the stack is not unwound, so no destructor waits for a peer, a thread or a kernel that waits for
/// this rank.
class MpiSession {
 public:
  MpiSession(int& argc, char**& argv);
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();

  /// The library's name and version, on one line.
  static std::string library();
};

enum class Tag { kData, kRelease, kPivot, kCall, kAnswer };

/// One direction of Communicator::exchange. The default is no message; one with no bytes is a signal.
struct Bytes {
  int peer = MPI_PROC_NULL;
  void* data = nullptr;
  std::size_t size = 0;
};

class Communicator {
 public:
  static Communicator world() { return Communicator(MPI_COMM_WORLD); }
  Communicator(Communicator&& other) noexcept;
  Communicator& operator=(Communicator&&) = delete;
  ~Communicator();

  /// The ranks that give the same `group`, ordered by `key`.
  Communicator split(int group, int key) const;
  /// The ranks that can share memory with me.
  Communicator node() const;

  MPI_Comm handle() const { return handle_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  /// The ranks that far away on a ring; `distance` is at most the size.
  int after(int distance) const { return (rank_ + distance) % size_; }
  int before(int distance) const { return (rank_ + size_ - distance) % size_; }

  /// Sends and receives at once.
  void exchange(Tag tag, Bytes outgoing, Bytes incoming) const;
  void barrier() const;
  /// For a long wait: leaves the processor to the ranks that are still at work.
  void sleeping_barrier() const;
  void broadcast(std::string& text, int root) const;
  /// Receivers call `while_idle` until the values come.
  void broadcast(std::vector<int>& values, int root, const std::function<void()>& while_idle) const;
  /// Every rank's value, in rank order.
  std::vector<int> gather_all(int value) const;
  std::vector<std::string> gather_all(const std::string& text) const;
  /// Every rank's `size` bytes, in rank order.
  void gather_all(const void* mine, std::size_t size, void* all) const;

  /// Runs `step` on every rank. If it throws on any, all return the message of the first; otherwise nothing.
  std::string first_error(const std::function<void()>& step) const;

  /// Element by element, for all ranks.
  void sum(std::vector<double>& values) const { reduce(values.data(), values.size(), MPI_SUM); }
  double sum(double value) const { return reduce(value, MPI_SUM); }
  double max(double value) const { return reduce(value, MPI_MAX); }
  double min(double value) const { return reduce(value, MPI_MIN); }
  bool any(bool value) const { return max(value ? 1 : 0) > 0; }

 private:
  explicit Communicator(MPI_Comm handle);
  void reduce(double* values, std::size_t count, MPI_Op operation) const;
  double reduce(double value, MPI_Op operation) const;

  MPI_Comm handle_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace hpl
