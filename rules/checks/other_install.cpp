// GNU ld looks for a library's dependencies on LD_LIBRARY_PATH and in the system, and never in the -L
// folders. So it can pair one install's library with another's. The rule is version-skew; its text is in
// wrong_library.cpp.
#include "rules/checks/shared_fixes.h"
#include "rules/checks/undefined.h"

namespace rules {
namespace {

struct Stranger {
  const LinkInput* user = nullptr;
  const LinkInput* taken = nullptr;
  std::string twin;  ///< The copy that lies beside the user.
};

/// The dependency that came from elsewhere, although the copy beside its user defines the symbol.
Stranger find_stranger(Replay& replay, const UndefinedSymbol& symbol) {
  const LinkResult& link = *replay.link();
  if (symbol.user == kNobody || !link.input_of(symbol.user).file->is_shared_library()) return {};
  const LinkInput& user = link.input_of(symbol.user);
  for (const LinkInput& input : link.inputs) {
    if (!input.indirect) continue;
    const std::string twin = join_path(folder_of(user.file->real_path), input.needed_name());
    if (replay.files().open(twin).defines(symbol.name)) return {&user, &input, twin};
  }
  return {};
}

}  // namespace

void explain_by_other_install(Replay& replay, Unexplained& symbols, Findings& findings) {
  const LinkResult& link = *replay.link();
  Stranger first;
  const UndefinedSymbol* evidence = find_first(symbols, [&](const UndefinedSymbol& symbol) {
    first = find_stranger(replay, symbol);
    return first.user != nullptr && first.user->item.span && !first.user->indirect;
  });
  if (evidence == nullptr || replay.load() == nullptr) return;
  const std::string folder = folder_of(first.twin);
  // The libraries of either install may now miss symbols of their own twins.
  const Unexplained claimed = claim(symbols, [&](const UndefinedSymbol& symbol) {
    const LinkInput* user = find_stranger(replay, symbol).user;
    const bool from_elsewhere =
        symbol.user != kNobody && link.input_of(symbol.user).indirect &&
        replay.files().open(join_path(folder, link.input_of(symbol.user).needed_name())).binary;
    return from_elsewhere || (user != nullptr && folder_of(user->file->real_path) == folder);
  });
  const std::string name = first.taken->needed_name();
  findings.push_back(
      {.rule = "version-skew",
       .message = sformat("{} gets {} from another install: {}", first.user->path, name, first.taken->path),
       .span = first.user->item.span,
       .notes =
           {"the linker looks for a library's dependencies on LD_LIBRARY_PATH, and not in the -L folders"},
       .advice = sformat("put {} first on LD_LIBRARY_PATH", folder),
       .symbols = names_of(claimed),
       .files = {first.user->path, first.taken->path, first.twin},
       .subject = name,
       .blame = first.user->item.span,
       .candidates = [&replay, name, folder] {
         return run_path_fixes(
             replay, name, folder.substr(is_inside(folder, replay.sysroot()) ? replay.sysroot().size() : 0));
       }});
}

}  // namespace rules
