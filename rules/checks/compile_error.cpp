#include "rules/checks/checks.h"
#include "rules/fixes/compile_fixes.h"

namespace rules {

const Rule kCompileError{
    "compile-error", "A source of the tree does not compile with these settings.",
    "HPL and its forks are older than the compilers that build them. -Werror, a strict -std or a C++ "
    "compiler turns old habits into errors, and so do the defaults of GCC 14 and later.",
    "Remove the flag that the source cannot meet, or name the language standard that it was written for.",
    "Editing the source line by line, when one flag is the cause."};

namespace {

/// Flags that make a compiler stricter, or that change what it sees of the source.
constexpr std::string_view kSuspectFlags =
    "-Werror* -pedantic* -std=* -ansi -include=* -xc++ -m* -f* -O* -g* -U* -D[!H]*";

Fixes fixes_for(Replay& replay, const CompileCommand& compile) {
  Fixes fixes = use_c_compiler(replay);
  for (const std::string& patterns : split_blanks(kSuspectFlags)) {
    for (const Argument* flag : compile.command.matching(patterns)) {
      // Without these the program might compile, and would no longer be the one that was asked for.
      if (flag->span && !matches_any("-m32 -m64 -fopenmp* -DCUDA* -DMPI", flag->text))
        fixes.push_back({.summary = sformat("remove `{}`", join(flag->words)),
                         .edits = replace_everywhere(replay, *flag, {})});
    }
  }
  for (const char* flags : {"-std=gnu17", "-std=gnu17 -fpermissive"})
    append(fixes, add_compile_flags(replay, compile, Setting::Defines, split_blanks(flags)));
  return fixes;
}

}  // namespace

Finding compile_error(Replay& replay, const FailedCompile& failed) {
  return {.rule = &kCompileError,
          .stage = Stage::Compile,
          .message = sformat("{} does not compile", base_name(failed.source)),
          .span = replay.editor().value_span(failed.compile->flags_variable),
          .notes = {sformat("{} says: {}", base_name(failed.compile->command.tool.text),
                            first_complaint(failed.outcome))},
          .advice = "correct the source, or the flags that it is compiled with",
          .files = {failed.source},
          .subject = base_name(failed.source),
          .candidates = [&replay, compile = failed.compile] { return fixes_for(replay, *compile); }};
}

}  // namespace rules
