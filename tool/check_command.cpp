#include "linkcheck/elf/reader.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"
#include "rules/checks/hpl_dat.h"
#include "rules/makefile_links.h"
#include "rules/mend.h"
#include "tool/commands.h"
#include "tool/make_arch_file.h"
#include "tool/render/library_tree.h"
#include "tool/result.h"
#include "tool/run/hardware.h"

namespace tool {
namespace {

Report fault_of_file(const std::string& name, std::string rule, std::string message, std::string advice) {
  return {.findings = {{.rule = std::move(rule),
                        .stage = Stage::Load,
                        .message = std::move(message),
                        .advice = std::move(advice),
                        .files = {name},
                        .location = {name}}}};
}

Report check_elf(Machine& machine, const Arguments& arguments, const std::string& name, const File& file) {
  const Options& options = machine.options;
  if (!file.binary) {
    return fault_of_file(name, "damaged-file", sformat("{} cannot be loaded: {}", name, file.problem),
                         "rebuild or reinstall it");
  }
  if (file.binary->kind == BinaryKind::Object) {
    throw Error(
        sformat("{} is an object file; check the command that links it: hpl-doctor check -- COMMAND", name));
  }
  if (options.sysroot.empty() && !runs_on_this_machine(file.target)) {
    return fault_of_file(
        name, "wrong-machine",
        sformat("{} is {}, but this machine is {}", name, describe(file.target), describe(host_target())),
        "rebuild it; or, if it is meant for another machine, give that one's root with `--sysroot DIR`");
  }
  const bool in_sysroot = !options.sysroot.empty() && is_inside(file.real_path, options.sysroot);
  const std::string path =
      in_sysroot ? file.real_path.substr(options.sysroot.size()) : join_path(options.folder, name);
  RunSystem& system = machine.system_at(options.sysroot);
  Subject subject =
      Subject::program(path, system, options.sysroot.empty() ? options.environment : Environment());
  subject.binary = in_sysroot ? nullptr : file.binary.get();
  if (options.sysroot.empty()) subject.folder = options.folder;

  Mended mended = mend(machine, subject, Assume::Anything);
  for (Findings* list : {&mended.report.findings, &mended.report.unchecked}) {
    for (Finding& finding : *list) finding.location.file = name;
  }
  if (arguments.show_tree) append(mended.report.context, render_library_tree(*mended.replay->load()));
  return std::move(mended.report);
}

Report check_file(Machine& machine, const Arguments& arguments, const std::string& name) {
  const File& file = machine.files().open(join_path(machine.options.folder, name));
  const std::string base = base_name(name);
  if (file.bytes.starts_with(kElfMagic)) return check_elf(machine, arguments, name, file);
  if (!file.exists() || file.kind == File::Kind::Folder || file.kind == File::Kind::Damaged)
    throw Error(sformat("cannot check {}: {}", name, file.problem));
  if (matches_any("Makefile makefile GNUmakefile", base) || !arguments.make_target.empty())
    return check_makefile(machine, name, arguments.make_target);
  if (matches_any("*.dat HPL.dat* hpccinf.txt", base) ||
      (!base.starts_with("Make.") && has_text(file.bytes.substr(0, file.bytes.find('\n')), "HPLinpack"))) {
    return check_hpl_dat(name, file.bytes, {arguments.run.ranks, installed_memory(), arguments.run.nodes});
  }
  if (base.starts_with("Make.") || has_text(file.bytes, "\nLAlib"))
    return mend(machine, Subject::make_arch(name, machine.options.folder), Assume::Anything).report;
  if (matches_any("*.so *.so.* xhpl*", base)) return check_elf(machine, arguments, name, file);
  throw Error(
      sformat("{} is not a Make.<arch>, a Makefile, an ELF program or library, or an HPL.dat; for a log, use "
              "`hpl-doctor explain`",
              name));
}

}  // namespace

int check_command(const Arguments& arguments) {
  Strings files = arguments.files;
  if (!arguments.arch.empty()) files.push_back(make_arch_file(arguments));
  if (files.empty() == arguments.link_command.empty())
    throw Error("check takes either files or `-- COMMAND`");

  Machine machine(arguments.options);
  Result result;
  for (const std::string& name : files) merge(result.report, check_file(machine, arguments, name));
  if (files.empty()) {
    result.report =
        mend(machine, Subject::link_command(arguments.link_command, machine.options.folder), Assume::Anything)
            .report;
  }
  return conclude(arguments, result);
}

}  // namespace tool
