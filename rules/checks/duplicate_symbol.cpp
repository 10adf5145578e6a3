#include "rules/checks/checks.h"
#include "rules/fixes/compile_fixes.h"

namespace rules {

const Rule kDuplicateSymbol{
    "duplicate-symbol", "Two inputs give one symbol a strong definition.",
    "A variable is defined in a header (GCC 10 made -fno-common the default), a file is linked "
    "twice, or an archive member that was taken for one symbol brings another.",
    "Keep one definition, and declare the others `extern`.",
    "--allow-multiple-definition, which picks one at random as far as you are concerned."};

void check_duplicates(Replay& replay, Findings& findings) {
  if (replay.link() == nullptr) return;
  const LinkResult& link = *replay.link();
  for (const DuplicateSymbol& duplicate : link.duplicates) {
    const LinkInput& first = link.input_of(duplicate.first);
    const LinkInput& second = link.input_of(duplicate.second);
    const std::string subject = first.path + ' ' + second.path;
    if (Finding* same = finding_about(findings, subject)) {
      same->symbols.push_back(duplicate.name);
      continue;
    }
    findings.push_back({.rule = &kDuplicateSymbol,
                        .message = sformat("both {} and {} define `{}`", link.name_of(duplicate.first),
                                           link.name_of(duplicate.second), demangle(duplicate.name)),
                        .span = second.item.span,
                        .advice = first.file == second.file
                                      ? "link the file only once"
                                      : "keep one definition; a variable in a header needs `extern`",
                        .symbols = {duplicate.name},
                        .symbols_in_message = 1,
                        .files = {first.path, second.path},
                        .subject = subject,
                        .blame = second.item.span});
    if (second.file->planned && !replay.build().compiles().empty())
      findings.back().candidates =
          offer(add_compile_flags(replay, replay.build().compiles()[0], Setting::Defines, {"-fcommon"}));
  }
}

}  // namespace rules
