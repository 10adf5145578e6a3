#include "rules/checks/checks.h"

namespace rules {

const Rule kCudaStubAtRuntime{
    "cuda-stub-at-runtime", "The loader would pick the stub libcuda.",
    "The toolkit's stub exists so that programs link on machines with no driver. Once somebody "
    "links it to libcuda.so.1 and puts its folder on a run-time path, it "
    "shadows the real driver, and every call returns error 34.",
    "Take the stubs folder off LD_LIBRARY_PATH, run paths and ld.so.conf, and remove the link.",
    "Adding the stubs folder to ld.so.conf to silence a missing libcuda.so.1."};

Finding stub_libcuda(const LibrarySearch& libcuda) {
  return {
      .rule = &kCudaStubAtRuntime,
      .message = sformat("the loader takes libcuda.so.1 from {}, which is the link-time stub", libcuda.path),
      .advice = "take its folder off that path, and remove the link"};
}

}  // namespace rules
