#include "hpl/comm/nccl.h"

#include <dlfcn.h>

#include <stdexcept>
#include <type_traits>

#include "hpl/core/format.h"

namespace hpl::nccl {
namespace {

Library open_library() {
  void* handle = dlopen("libnccl.so.2", RTLD_NOW);
#ifdef HPL_NCCL_LIBRARY
  // A run path to NCCL's folder would also offer the loader every other library in that folder.
  if (handle == nullptr) handle = dlopen(HPL_NCCL_LIBRARY, RTLD_NOW);
#endif
  if (handle == nullptr) throw std::runtime_error(dlerror());
  const auto bind = [&](auto& function, const char* name) {
    function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(dlsym(handle, name));
    if (function == nullptr)
      throw std::runtime_error(format("libnccl.so.2 has no %s, so it is older than 2.7", name));
  };
  Library library{};
  bind(library.get_version, "ncclGetVersion");
  bind(library.get_error_string, "ncclGetErrorString");
  bind(library.get_unique_id, "ncclGetUniqueId");
  bind(library.comm_init_rank, "ncclCommInitRank");
  bind(library.comm_destroy, "ncclCommDestroy");
  bind(library.comm_get_async_error, "ncclCommGetAsyncError");
  bind(library.group_start, "ncclGroupStart");
  bind(library.group_end, "ncclGroupEnd");
  bind(library.send, "ncclSend");
  bind(library.recv, "ncclRecv");
  bind(library.broadcast, "ncclBroadcast");
  bind(library.all_reduce, "ncclAllReduce");
  return library;
}

}  // namespace

const Library& Library::load() {
  static const Library library = open_library();
  return library;
}

std::string Library::version() const {
  int code = 0;
  check(get_version(&code), "ncclGetVersion");
  const int major_unit = code < 10000 ? 1000 : 10000;  // The minor version has had two digits since 2.9.
  return format("%d.%d.%d", code / major_unit, code % major_unit / 100, code % 100);
}

void Library::check(Result result, const char* call) const {
  if (result != kSuccess) throw std::runtime_error(format("%s failed: %s", call, get_error_string(result)));
}

}  // namespace hpl::nccl
