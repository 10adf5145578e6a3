// An array in a back end's memory.

#pragma once

#include <cstddef>
#include <vector>

#include "hpl/core/backend.h"

namespace hpl {

template <class T>
std::size_t bytes_of(Index count) {
  return static_cast<std::size_t>(count) * sizeof(T);
}

/// Both wait for the panel lane.
template <class T>
void upload(Backend& backend, T* to, const std::vector<T>& host) {
  backend.copy_bytes(to, host.data(), host.size() * sizeof(T));
  backend.finish(Lane::kPanel);
}

template <class T>
std::vector<T> download(Backend& backend, const T* from, Index count) {
  std::vector<T> host(static_cast<std::size_t>(count));
  backend.finish(Lane::kPanel);  // The copy would otherwise wait inside the driver, with no limit.
  backend.copy_bytes(host.data(), from, bytes_of<T>(count));
  backend.finish(Lane::kPanel);
  return host;
}

template <class T>
class Buffer {
 public:
  Buffer(Allocator& source, Index count) : memory_(source.allocate(bytes_of<T>(count))) {}
  Buffer(Backend& backend, const std::vector<T>& host) : Buffer(backend, static_cast<Index>(host.size())) {
    upload(backend, data(), host);
  }

  T* data() const { return static_cast<T*>(memory_.get()); }

 private:
  Resource memory_;
};

}  // namespace hpl
