#include "rules/checks/checks.h"
#include "rules/fixes/compile_fixes.h"

namespace rules {

const Rule kRemovedCudaApi{
    "removed-cuda-api", "The source calls a function that this CUDA release no longer has.",
    "CUDA 13 removed the cudaThread functions, which had been deprecated since CUDA 4. A C compiler only "
    "warns of the missing declaration, so the fault shows when linking.",
    "Call the cudaDevice function of the same meaning, by a define or by an edit.",
    "Adding more CUDA libraries to the link line."};

Finding removed_cuda_calls(Replay& replay, const Strings& names) {
  std::vector<const RemovedCall*> calls;
  for (const std::string& name : names) calls.push_back(removed_from_cuda(name));
  return {.rule = &kRemovedCudaApi,
          .message = sformat("the source calls {}, which this CUDA no longer has", join(names, " and ")),
          .span = replay.editor().span_of(Setting::Defines),
          .advice = sformat("call {} instead, and compile again", calls[0]->successor),
          .symbols = names,
          .symbols_in_message = names.size(),
          .candidates = [&replay, calls] { return call_successors(replay, calls); }};
}

}  // namespace rules
