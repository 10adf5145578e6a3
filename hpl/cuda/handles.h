// Owners for the handles of CUDA's libraries.

#pragma once

#include <memory>
#include <type_traits>

namespace hpl::cuda {

template <auto destroy>
struct Destroy {
  template <class Handle>
  void operator()(Handle handle) const {
    destroy(handle);
  }
};

template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy<destroy>>;

}  // namespace hpl::cuda
