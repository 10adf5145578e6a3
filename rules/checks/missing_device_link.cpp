#include "linkcheck/shell/shell.h"
#include "rules/checks/checks.h"

namespace rules {

const Rule kMissingDeviceLink{
    "missing-device-link",
    "Relocatable device code was never device-linked.",
    "An object compiled with -rdc or -dc refers to `__cudaRegisterLinkedBinary_*`, which only "
    "nvcc's device-link step defines. A host compiler skips that step.",
    "Link with nvcc, or run `nvcc -dlink` on the objects and add its output and -lcudadevrt.",
    "Adding more CUDA libraries: none defines that symbol.",
    Rule::Symbols::Undefined};

void explain_by_device_link(Replay& replay, Unexplained& symbols, Findings& findings) {
  const Unexplained claimed = claim(symbols, [](const UndefinedSymbol& symbol) {
    return symbol.name.starts_with("__cudaRegisterLinkedBinary");
  });
  if (claimed.empty()) return;
  const LinkInput& user = replay.link()->input_of(claimed[0].user);
  findings.push_back(
      {.rule = &kMissingDeviceLink,
       .message = sformat("{} holds relocatable device code, which nothing device-links",
                          user_name(replay, claimed[0])),
       .span = user.item.span,
       .advice = sformat("link with nvcc; or run `nvcc -dlink {} -o dlink.o` and add `dlink.o -lcudadevrt`",
                         shell_quote(user.path)),
       .symbols = names_of(claimed),
       .files = {user.path}});
}

}  // namespace rules
