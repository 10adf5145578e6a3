// What nvcc, ptxas and hipcc print when they compile.
#include "rules/log/messages.h"

namespace rules {

Messages nvcc_messages() {
  using enum Message::Kind;
  using enum Message::Subject;
  Messages rows{
      {.rule = &kFlagUnsupported,
       .subject = Words,
       .meaning = "this CUDA toolkit does not support {0}",
       .advice = "use a toolkit that does, and see with `which nvcc` that it is the one that runs; drop a "
                 "GPU target only if it is not your GPU's",
       .forms = {{"unsupported gpu architecture {*}",
                  "nvcc fatal   : Unsupported gpu architecture 'compute_35'"},
                 {"value {*} is not defined for option",
                  "nvcc fatal   : Value 'sm_12' is not defined for option 'gpu-architecture'"}}},
      {.kind = Symptom,
       .rule = &kToolMissing,
       .meaning = "nvcc cannot run its host compiler",
       .advice = "install g++, or name one that exists with -ccbin",
       .forms = {{"failed to preprocess host compiler properties",
                  "nvcc fatal   : Failed to preprocess host compiler properties."}}},
      {.rule = &kMalformedArgument,
       .meaning = "nvcc finds a stray word among its options, and takes it for a second input",
       .advice = "look for a path with a blank, or a value whose option is missing; a host compiler's flags "
                 "need -Xcompiler",
       .forms = {{"single input file is required for a non-link phase",
                  "nvcc fatal   : A single input file is required for a non-link phase when an outputfile is "
                  "specified"}}},
      {.rule = &kMalformedArgument,
       .meaning = "an option of nvcc has a quote that is not closed",
       .advice = "look in the whole command for a -D whose value has quotes, which CMake or make has split",
       .forms = {{"nvcc fatal stray", "nvcc fatal   : Stray '\"' character"}}},
      {.rule = &kMalformedArgument,
       .meaning = "nvcc was given `{0}` as an input, and it is no source, object or library",
       .advice = "a folder needs -I or -L before it, and a path that holds a blank needs quotes",
       .forms = {{"t know what to do with {*}",
                  "nvcc fatal   : Don't know what to do with '/opt/mpi/include'"}}},
      {.rule = &kVersionSkew,
       .meaning = "this CUDA toolkit does not support the host compiler",
       .advice = "give nvcc an older one with -ccbin, or use a newer toolkit",
       .forms =
           {{"host compiler targets unsupported os", "nvcc fatal   : Host compiler targets unsupported OS."},
            {"unsupported gnu|clang version",
             "host_config.h:139:2: error: #error -- unsupported GNU version! gcc versions later than 12"},
            {"of the host compiler ... is not supported",
             "nvcc fatal   : The version ('90100') of the host compiler ('clang') is not supported"}}},
      {.rule = &kSourceFault,
       .meaning = "the source uses `{0}`, which this CUDA toolkit no longer has",
       .advice =
           "call cudaDeviceSynchronize() for cudaThreadSynchronize(), and cudaDeviceGetAttribute() for the "
           "clock rates; or use an older toolkit",
       .forms = {{"error identifier {cudathread*} is undefined",
                  "k.cu(9): error: identifier \"cudaThreadSynchronize\" is undefined"},
                 {"error {texture} is not a template", "k.cu(9): error: texture is not a template"},
                 {"cudadeviceprop has no member {*}",
                  "k.cu(9): error: class \"cudaDeviceProp\" has no member \"clockRate\""}}},
      {.rule = &kSourceFault,
       .meaning = "the source includes both of cuBLAS's interfaces, which CUDA 12 refuses",
       .advice = "include cublas.h for the old calls or cublas_v2.h for those with a handle, and not both",
       .forms = {{"include both cublas.h and cublas_v2.h",
                  "error: #error \"It is an error to include both cublas.h and cublas_v2.h\""}}},
      // nvcc and Intel's classic compilers give a line and no column, which tells them from GCC and Clang.
      {.rule = &kVersionSkew,
       .meaning = "the compiler cannot parse the headers of this system's GCC or C library, which are newer "
                  "than it supports",
       .advice = "use a newer toolkit or compiler, or give it an older GCC: nvcc takes -ccbin, and CMake "
                 "-DCMAKE_CUDA_HOST_COMPILER",
       .never_with = "unsupported GNU version",
       .forms = {{"*/include/c++/*|*/bits/mathcalls.h|*/bits/floatn*.h|*intrin.h|*/bits/math-vector.h [0-9]* "
                  "error",
                  "/usr/include/c++/14/type_traits(9): error: expected a declaration"},
                 {"error identifier _float* is undefined",
                  "/usr/include/stdlib.h(9): error: identifier \"_Float32\" is undefined"},
                 {"error exception specification is incompatible with that of previous function "
                  "cospi*|sinpi*|rsqrt*",
                  "error: exception specification is incompatible with that of previous function \"rsqrt\""},
                 {"*/std_function.h [0-9]* [0-9]* error parameter packs not expanded",
                  "/usr/include/c++/11/bits/std_function.h:530:146: error: parameter packs not expanded with "
                  "'...':"}}},
      {.rule = &kVersionSkew,
       .meaning = "parts of two CUDA toolkits are used in one build",
       .advice = "keep one toolkit on PATH, CPATH and the -I and -L folders; `which -a nvcc ptxas` lists "
                 "those on PATH",
       .forms = {{"compiler and cuda toolkit headers are incompatible",
                  "error: #error \"CUDA compiler and CUDA toolkit headers are incompatible\""},
                 {"unsupported .version * current version is",
                  "ptxas fatal   : Unsupported .version 8.4; current version is '8.0'"},
                 {"input file * newer than toolkit",
                  "nvlink fatal   : Input file 'k.o' newer than toolkit (124 vs 120)"}}},
      {.rule = &kGpuArchMismatch,
       .meaning = "the source needs a newer GPU than the one that it is compiled for",
       .advice = "set -arch, or CMAKE_CUDA_ARCHITECTURES, to your GPU, and drop the older targets",
       .forms =
           {{"requires .target sm_* or higher",
             "ptxas k.ptx, line 9; error   : Feature 'mma' requires .target sm_70 or higher"},
            {"instance of overloaded function atomicadd matches",
             "k.cu(9): error: no instance of overloaded function \"atomicAdd\" matches the argument list"}}},
      {.kind = Symptom,
       .rule = &kVersionSkew,
       .subject = Words,
       .meaning = "the source uses {0}, which this CUDA toolkit does not declare",
       .causes =
           {"the toolkit is older or newer than the source expects: `nvcc --version` shows which one runs",
            "it exists only for newer GPUs than a target of the build: look at -arch and -gencode"},
       .advice = "use the toolkit release that the source asks for, and compile for your own GPU only",
       .forms = {{"error identifier {__*|cuda*|cublas*|cusparse*|cusolver*|cu_*|nccl*} is undefined",
                  "k.cu(9): error: identifier \"cudaMallocAsync\" is undefined"},
                 {"error {cuda[a-z_]*|cublas*|cusparse*|cusolver*|cu_*} was not declared",
                  "a.cpp:9:3: error: 'CUBLAS_COMPUTE_64F' was not declared in this scope"}}},
      {.rule = &kPathMissing,
       .meaning = "the HIP compiler does not find ROCm's device library or headers",
       .advice = "install rocm-device-libs, and pass --rocm-path or set ROCM_PATH",
       .forms = {{"cannot find rocm|hip device|runtime",
                  "clang: error: cannot find ROCm device library; provide its path via '--rocm-path'"}}},
  };
  return at_stage(Stage::Compile, std::move(rows));
}

}  // namespace rules
