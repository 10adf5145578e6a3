#include "linkcheck/shell/shell.h"
#include "linkcheck/subject/tree_build.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"
#include "rules/examine/check_makefile.h"
#include "rules/examine/mend.h"
#include "tool/arguments/make_arch_file.h"
#include "tool/commands.h"
#include "tool/files/folder_lock.h"
#include "tool/files/user_files.h"
#include "tool/report/renderers.h"

namespace tool {
namespace {

/// What the fixes come to.
struct Changes {
  Report report;
  Sources before;
  Sources after;
  std::string top;  ///< Nothing outside this folder is removed.
  Strings removed;
  Strings set_aside;  ///< Those of `removed` of which a copy must be kept.
};

Changes mend_make_arch(Machine& machine, const Arguments& arguments, const std::string& name) {
  const Mended mended = mend(machine, make_arch_subject(arguments, name), arguments.waivers);
  const Subject& subject = mended.replay->subject();
  const TreeBuild* tree = mended.replay->build().tree();
  return {report_with_rest(machine, mended),
          mended.original,
          subject.sources,
          tree != nullptr ? tree->top() : folder_of(subject.path),
          subject.removed,
          subject.set_aside};
}

Changes mend_ordinary_makefile(Machine& machine, const Arguments& arguments, const std::string& name) {
  MendedMakefile mended = mend_makefile(machine, name, arguments.make_target, arguments.waivers);
  // make can compile an object again, but a program may be the last one that its user could build.
  Strings linked = mended.stale;
  std::erase_if(linked, [&](const std::string& path) {
    return machine.files().open(path).binary->kind == BinaryKind::Object;
  });
  return {std::move(mended.report), std::move(mended.before),
          std::move(mended.after),  folder_of(join_path(machine.options.folder, name)),
          std::move(mended.stale),  std::move(linked)};
}

void write_out(const Changes& changes, Result& result) {
  for (const std::string& path : changes.set_aside)
    result.outcome.push_back(sformat("kept {} as {}", path, keep_copy(path)));
  // Leftovers go first: if we are stopped halfway, the next run must still find something to do.
  for (const std::string& path : remove_products(changes.top, changes.removed))
    result.report.unknown.push_back(sformat("{} was not removed, since it is no file of this tree", path));
  for (const auto& [before, after] : changed_files(changes.before, changes.after))
    result.outcome.push_back(
        sformat("wrote {}; the old file is {}", before->name, replace_text(*before, after->text)));
}

void show_changes(const Arguments& arguments, const Changes& changes, Result& result) {
  std::string diff;
  for (const auto& [before, after] : changed_files(changes.before, changes.after))
    diff += render_diff(before->name, before->text, after->text);
  if (arguments.format == Format::Text) print(stdout, diff);
  result.facts.push_back({"diff", diff});
  for (const std::string& path : changes.removed) {
    result.outcome.push_back(
        sformat("would remove {}{}", path, contains(changes.set_aside, path) ? ", keeping a copy" : ""));
  }
  result.outcome.emplace_back("nothing was written");
}

/// A fix in a VAR=value word has no file to go in, so the user has to pass the new words to make.
void show_new_variables(const Arguments& arguments, const Changes& changes, Result& result) {
  const Strings words = Subject{.sources = changes.after}.overrides({});
  if (words == arguments.options.overrides) return;
  result.outcome.push_back("give make these words in place of yours: " + shell_join(words));
  result.facts.push_back({"variables", words});
}

int fix_file(Machine& machine, const Arguments& arguments, const std::string& name) {
  const std::string path = join_path(machine.options.folder, name);
  if (machine.files().open(path).binary || machine.root().is_folder(path) || name.ends_with(".dat")) {
    throw Error(sformat(
        "fix mends a Make.<arch>, a Makefile or a command; for {}, `hpl-doctor check` says what to do",
        name));
  }
  const FolderLock lock(folder_of(path));
  const Changes changes = is_ordinary_makefile(arguments, name)
                              ? mend_ordinary_makefile(machine, arguments, name)
                              : mend_make_arch(machine, arguments, name);
  Result result{.report = changes.report, .mended = true, .facts = {{"removed", changes.removed}}};
  if (arguments.diff) {
    show_changes(arguments, changes, result);
  } else {
    write_out(changes, result);
  }
  show_new_variables(arguments, changes, result);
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
    throw Error("fix takes either one make file or `-- COMMAND`");
  Machine machine(arguments.options);
  return files.empty() ? fix_link_command(machine, arguments) : fix_file(machine, arguments, files[0]);
}

}  // namespace tool
