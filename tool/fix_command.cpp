#include "linkcheck/shell/shell.h"
#include "linkcheck/subject/tree_build.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"
#include "rules/examine/mend.h"
#include "tool/arguments/make_arch_file.h"
#include "tool/commands.h"
#include "tool/files/folder_lock.h"
#include "tool/files/user_files.h"
#include "tool/report/renderers.h"

namespace tool {
namespace {

void write_out(const Mended& mended, Result& result) {
  const Subject& subject = mended.replay->subject();
  for (const std::string& path : subject.set_aside)
    result.outcome.push_back(sformat("kept {} as {}", path, keep_copy(path)));
  // Leftovers go first: if we are stopped halfway, the next run must still find something to do.
  if (const TreeBuild* tree = mended.replay->build().tree()) {
    for (const std::string& path : remove_products(tree->top(), subject.removed))
      result.report.unknown.push_back(sformat("{} was not removed, since it is no file of this tree", path));
  }
  for (const auto& [before, after] : mended.changed_files()) {
    const std::string backup = replace_text(*before, after->text);
    result.outcome.push_back(sformat("wrote {}; the old file is {}", before->name, backup));
  }
}

void show_changes(const Arguments& arguments, const Mended& mended, Result& result) {
  std::string diff;
  for (const auto& [before, after] : mended.changed_files())
    diff += render_diff(before->name, before->text, after->text);
  if (arguments.format == Format::Text) print(stdout, diff);
  result.facts.push_back({"diff", diff});
  const Subject& subject = mended.replay->subject();
  for (const std::string& path : subject.removed) {
    result.outcome.push_back(
        sformat("would remove {}{}", path, contains(subject.set_aside, path) ? ", keeping a copy" : ""));
  }
  result.outcome.emplace_back("nothing was written");
}

int fix_file(Machine& machine, const Arguments& arguments, const std::string& name) {
  const std::string path = join_path(machine.options.folder, name);
  if (machine.files().open(path).binary || matches_any("*.dat [Mm]akefile GNUmakefile", base_name(name))) {
    throw Error(
        sformat("fix mends a Make.<arch> or a command; for {}, `hpl-doctor check` says what to do", name));
  }
  const FolderLock lock(folder_of(path));
  const Mended mended = mend(machine, Subject::make_arch(name, machine.options.folder), arguments.waivers);
  Result result{.report = report_with_rest(machine, mended), .mended = true};
  result.facts.push_back({"removed", mended.replay->subject().removed});
  if (arguments.diff) {
    show_changes(arguments, mended, result);
  } else {
    write_out(mended, result);
  }
  return conclude(arguments, result, arguments.diff ? stderr : stdout);
}

int fix_link_command(Machine& machine, const Arguments& arguments) {
  const Mended mended =
      mend(machine, Subject::link_command(arguments.link_command, machine.options.folder), arguments.waivers);
  const std::string command(trim(mended.replay->subject().sources.file(1).text));
  if (arguments.format == Format::Text) print(stdout, command + '\n');
  return conclude(
      arguments,
      {.report = report_with_rest(machine, mended), .mended = true, .facts = {{"command", command}}}, stderr);
}

}  // namespace

int fix_command(const Arguments& arguments) {
  Strings files = arguments.files;
  if (!arguments.arch.empty()) files.push_back(make_arch_file(arguments));
  if (files.size() != (arguments.link_command.empty() ? 1 : 0))
    throw Error("fix takes either one Make.<arch> or `-- COMMAND`");
  Machine machine(arguments.options);
  return files.empty() ? fix_link_command(machine, arguments) : fix_file(machine, arguments, files[0]);
}

}  // namespace tool
