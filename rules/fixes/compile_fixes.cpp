#include "rules/fixes/compile_fixes.h"

#include "linkcheck/knowledge/compilers.h"
#include "linkcheck/support/path.h"

namespace rules {

std::vector<SourceEdit> replace_in(Replay& replay, const std::string& file, const std::string& from,
                                   const std::string& to, std::string_view context) {
  std::vector<SourceEdit> edits;
  const Strings lines =
      split(with_source_edits(replay.machine().files().open(file).bytes, file, replay.subject().source_edits),
            '\n');
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (lines[index].contains(from) && lines[index].contains(context) &&
        !matches_any("# #[!a-z]*", trim(lines[index])))
      edits.push_back({file, static_cast<int>(index) + 1, from, to});
  }
  return edits;
}

Fixes add_compile_flags(Replay& replay, const CompileCommand& compile, Setting setting,
                        const Strings& flags) {
  const Editor& editor = replay.editor();
  const std::string text = editor.spell(flags);
  if (compile.flags_variable.empty()) {
    return {{.summary = sformat("add `{}` to the compile command in {}", text, compile.makefile),
             .source_edits = replace_in(replay, compile.makefile, " -c ", sformat(" -c {} ", text))}};
  }
  return {{.summary = sformat("add `{}`", text), .edits = {editor.add(setting, flags)}},
          {.summary = sformat("add `{}` to {}", text, compile.flags_variable),
           .edits = {editor.append_to(compile.flags_variable, text)}}};
}

std::vector<Edit> replace_everywhere(Replay& replay, const Argument& flag, const Strings& words) {
  std::vector<Edit> edits{replay.editor().replace(flag.span, words)};
  for (const Argument* argument : replay.arguments("*")) {
    if (argument->text == flag.text && argument->span)
      edits.push_back(replay.editor().replace(argument->span, words));
  }
  return edits;
}

Strings compiler_for_mpi_code(Replay& replay) {
  Strings words{replay.build().tools().front().command.tool.text};
  if (const Preprocessed* source = replay.build().probe();
      source != nullptr && source->complete && dialect_of(words[0]) != Dialect::MpiWrapper)
    words.push_back("-I" + folder_of(source->header("mpi.h")));
  return words;
}

Fixes use_c_compiler(Replay& replay) {
  const Command& cc = replay.build().tools().front().command;
  const std::string driver = c_driver_for(cc.tool.text);
  if (driver.empty() || replay.build().make() == nullptr || !find_program(driver, cc.environment)) return {};
  return {{.summary = sformat("HPL is C, so compile it with `{}`", driver),
           .edits = {replay.editor().replace(cc.tool.span, {driver})}}};
}

Fixes call_successors(Replay& replay, const std::vector<const RemovedCall*>& calls) {
  Strings defines;
  Strings changes;
  Fix in_sources;
  for (const RemovedCall* call : calls) {
    if (call->successor.empty()) return {};
    defines.push_back(sformat("-D{}={}", call->name, call->successor));
    changes.push_back(sformat("{} in place of {}", call->successor, call->name));
    for (const CompileCommand& compile : replay.build().compiles()) {
      for (const std::string& source : compile.sources) {
        if (replay.machine().files().open(source).bytes.contains(call->name))
          append(in_sources.source_edits,
                 replace_in(replay, source, std::string(call->name), std::string(call->successor)));
      }
    }
  }
  in_sources.summary = "call " + join(changes, ", and ");
  return {{.summary = sformat("add `{}`", join(defines)),
           .edits = {replay.editor().add(Setting::Defines, defines)}},
          in_sources};
}

}  // namespace rules
