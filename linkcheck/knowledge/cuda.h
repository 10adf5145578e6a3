// CUDA releases: which drivers, GPUs and host processors each one serves.
#pragma once

#include <string>
#include <string_view>

#include "linkcheck/elf/binary.h"

namespace linkcheck {

/// The oldest Linux driver that runs programs of this major release; empty if the release is unknown.
std::string_view driver_floor(int cuda_major);
/// The major release of the CUDA runtime that is linked statically into this binary; 0 if there is none. A
/// release later than we know counts as the latest that we do.
int static_runtime_release(const linkcheck::Binary& binary);
/// The newest PTX ISA (87 for 8.7) that a driver can compile; 0 if the driver is newer than we know.
int newest_ptx_of_driver(std::string_view driver);

/// The first driver that unpacks what nvcc's --compress-mode=size has packed.
constexpr std::string_view kFirstDriverForDenseCode = "550";

/// Why a release ("12.4") cannot compile for this GPU or host processor; empty if it can.
std::string why_gpu_unsupported(std::string_view release, int sm);
std::string why_processor_unsupported(std::string_view release, std::string_view processor);

/// 90 for "sm_90", "90" or "9.0"; 0 for anything else.
int parse_sm(std::string_view text);
/// "-gencode=arch=compute_90,code=sm_90".
std::string gencode_for(int sm);
/// Patterns for nvcc's options that name a GPU.
constexpr std::string_view kGpuTargetFlags = "-arch=* -gencode=* --gpu-architecture=* --generate-code=*";
/// Patterns for those that name its host compiler.
constexpr std::string_view kHostCompilerFlags = "-ccbin=* --compiler-bindir=*";

}  // namespace linkcheck
