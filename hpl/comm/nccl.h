// NCCL, loaded at run time. One xhpl thus builds without it, and uses it on any node that has it.
//
// These declarations have been NCCL's binary interface since version 2.7. A test holds them to nccl.h.

#pragma once

#include <cstddef>
#include <string>

namespace hpl::nccl {

using Result = int;
using Comm = void*;
using Stream = void*;
struct UniqueId {
  char bytes[128];
};

inline constexpr Result kSuccess = 0;
inline constexpr int kFloat64 = 8;
inline constexpr int kSum = 0;

struct Library {
  /// Throws, with the loader's reason, if there is no usable library.
  static const Library& load();

  /// Such as "2.28.3".
  std::string version() const;
  void check(Result result, const char* call) const;

  Result (*get_version)(int* code);
  const char* (*get_error_string)(Result result);
  Result (*get_unique_id)(UniqueId* id);
  Result (*comm_init_rank)(Comm* comm, int size, UniqueId id, int rank);
  Result (*comm_destroy)(Comm comm);
  Result (*comm_get_async_error)(Comm comm, Result* error);
  Result (*group_start)();
  Result (*group_end)();
  Result (*send)(const void* from, std::size_t count, int type, int peer, Comm comm, Stream stream);
  Result (*recv)(void* to, std::size_t count, int type, int peer, Comm comm, Stream stream);
  Result (*broadcast)(const void* from, void* to, std::size_t count, int type, int root, Comm comm,
                      Stream stream);
  Result (*all_reduce)(const void* from, void* to, std::size_t count, int type, int operation, Comm comm,
                       Stream stream);
};

}  // namespace hpl::nccl
