// The compiler, MPI, BLAS and CUDA toolkit that a build uses, and whether a change in them was asked for.
//
// The same Make.<arch> gives another stack when a module is no longer loaded. To tell that from a change that
// the user made, the request of the last build is evaluated again in today's environment. If it gives just
// what today's request gives, the user changed nothing that matters, so the environment made the difference.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "rules/examine/mend.h"

namespace tool {

/// Maps "compiler", "MPI", "BLAS" and "CUDA" to what fills that role, such as "OpenBLAS in /opt/blas/lib".
/// A library is known by its family and folder, so an update in place leaves the stack the same.
using Stack = std::map<std::string, std::string>;

/// What the user asked a build for.
struct BuildRequest {
  /// The Make.<arch> as the user wrote it, and then the files that it includes.
  std::vector<linkcheck::SourceFile> files;
  /// The options that bear on the stack, and each VAR=value.
  linkcheck::Strings options;
};

BuildRequest request_of(const rules::Mended& mended);
Stack stack_of(rules::Replay& replay);

struct StackChange {
  std::string role;
  std::string before;
  std::string after;
  bool requested = false;
};

/// How the stack of `now` differs from the one that `earlier_request` was built with.
std::vector<StackChange> changes_since(const Stack& earlier_stack, const BuildRequest& earlier_request,
                                       const rules::Mended& now);

}  // namespace tool
