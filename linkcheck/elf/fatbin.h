// The GPU code inside a binary. NVIDIA does not document the layout; it was read off nvcc's output.
#pragma once

#include <compare>
#include <functional>
#include <string>
#include <vector>

#include "linkcheck/elf/binary.h"

namespace linkcheck {

struct GpuCode {
  enum class Form { Ptx, Cubin, LtoIr };
  /// sm_90, sm_100f and sm_90a: later GPUs too, this family only, or this GPU only.
  enum class Reach { Portable, Family, Exact };

  Form form = Form::Cubin;
  int sm = 0;
  Reach reach = Reach::Portable;
  int ptx_version = 0;  ///< 87 for PTX ISA 8.7.
  bool dense = false;   ///< It is packed with the compression of nvcc's --compress-mode=size.

  auto operator<=>(const GpuCode&) const = default;

  bool runs_on(int gpu_sm) const;
  /// "sm_90a" or "compute_75".
  std::string name() const;
};

/// Calls `visit` with the versions of each compiled source file, until it returns false.
void for_each_gpu_container(const Binary& binary,
                            const std::function<bool(const std::vector<GpuCode>&)>& visit);

}  // namespace linkcheck
